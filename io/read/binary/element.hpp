#pragma once

#include <cstdint>
#include <string>

namespace shoal::io {

/// How one value is stored.
struct Element {
  enum class Kind { real, signed_integer, unsigned_integer, bytes, utf32, date, other };
  Kind kind = Kind::other;
  std::size_t size = 0;
  bool swapped = false;  ///< not in this machine's byte order
  double tick = 0;       ///< of a date, which is a 64-bit count since 1970: its unit in seconds

  [[nodiscard]] bool is_number() const { return kind <= Kind::unsigned_integer; }
  bool operator==(const Element&) const = default;
};

[[nodiscard]] std::string to_utf8(std::u32string text);

/// Converts `rows` runs of `run` adjacent numbers. The runs lie `from_stride` bytes apart, and go
/// to doubles `to_stride` apart.
void to_doubles(Element element, const char* from, std::size_t from_stride, std::size_t rows,
                std::size_t run, double* to, std::size_t to_stride);

/// A date or a string as seconds since 1970; NaN if it is none.
[[nodiscard]] double to_seconds(Element element, const char* from);

/// A number or a string as a label. NaN gives no text.
[[nodiscard]] std::string to_text(Element element, const char* from);

}  // namespace shoal::io
