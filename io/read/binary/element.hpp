#pragma once

// The types of value in binary files, and their conversion to doubles, times and labels.

#include <cstdint>
#include <string>

namespace shoal::io {

/// Describes how one value is stored.
struct Element {
  enum class Kind { real, signed_integer, unsigned_integer, bytes, utf32, date, other };
  Kind kind = Kind::other;
  std::size_t size = 0;
  bool swapped = false;  ///< not in this machine's byte order
  double tick = 0;       ///< for a date, which is a 64-bit count since 1970: its unit in seconds

  [[nodiscard]] bool is_number() const { return kind <= Kind::unsigned_integer; }
  bool operator==(const Element&) const = default;
};

[[nodiscard]] std::string to_utf8(std::u32string text);

/// Converts `rows` runs of `run` adjacent numbers. The runs lie `from_stride` bytes apart, and go
/// to doubles `to_stride` apart.
void to_doubles(Element element, const char* from, std::size_t from_stride, std::size_t rows,
                std::size_t run, double* to, std::size_t to_stride);

/// Converts a date or a string to seconds since 1970. Returns NaN if it is no valid date.
[[nodiscard]] double to_seconds(Element element, const char* from);

/// Converts a number or a string to the text of a label. NaN gives an empty string.
[[nodiscard]] std::string to_text(Element element, const char* from);
[[nodiscard]] std::string to_text(double value);

}  // namespace shoal::io
