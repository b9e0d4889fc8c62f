#pragma once

// Parses the numbers in text cells. quick_number() handles the plain ones, and parse_number() all
// others.

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "read/decoder.hpp"

namespace shoal::io {

struct NumberStyle {
  char decimal = '.';
  /// This tells whether the other of '.' and ',' may separate thousands. Spaces and apostrophes
  /// always may.
  bool grouped = false;
  bool is_certain = false;  ///< whether the numbers or the user have said so
};

/// Parses the whole of `text` as a number, which may be NaN or infinite.
[[nodiscard]] std::optional<double> parse_number(std::string_view text, NumberStyle style);

/// Tells whether `text` is empty, or one of the usual ways to write that a value is missing.
[[nodiscard]] bool is_missing(std::string_view text);

/// Says what a cell holds, before the decimal mark is known.
struct Reading {
  enum class Kind {
    missing,
    /// This includes a number with a symbol, such as "< 0.04" or "12%". Such a cell must cause an
    /// error, rather than have its column left out as text.
    number,
    text
  };
  Kind kind = Kind::missing;
  double value = 0;

  [[nodiscard]] bool is_number() const { return kind == Kind::number; }
  [[nodiscard]] bool is_text() const { return kind == Kind::text; }
};

[[nodiscard]] Reading classify(std::string_view text);

[[nodiscard]] inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

[[nodiscard]] inline bool are_eight_digits(const char* p) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, p, sizeof bytes);
  // The top bit of a byte is set by the sum if it lies above '9', and by the difference if below
  // '0'.
  return (((bytes + (0x7F - '9') * ones) | (bytes - '0' * ones)) & 0x80 * ones) == 0;
}

/// Reads a plain number within max_coordinate at `p`, and returns where it ends. Null means that
/// the cell needs parse_number(). Something other than a digit must come before `end`. `decimal` is
/// an int so that it can be a value that no char has.
///
/// For a short cell, a loop over the digits is faster than from_chars. Up to 15 digits, and their
/// power of ten, are exact in a double, so one division rounds correctly (Clinger's fast path).
/// With `expects_long`, a double that was printed in full goes straight to from_chars, so its
/// digits are not read twice.
template <bool expects_long = false>
inline const char* quick_number(const char* p, const char* end, int decimal, double& value) {
  static constexpr std::array<double, 16> powers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const char* const start = p;
  const bool negative = *p == '-';
  p += negative ? 1 : 0;
  std::uint64_t mantissa = 0;
  const auto take_digits = [&] {
    const char* const first = p;
    for (; is_digit(*p); ++p) mantissa = 10 * mantissa + (*p - '0');
    return p - first;
  };
  const auto read_in_full = [&]() -> const char* {
    if (decimal != '.') return nullptr;
    const auto [next, error] = std::from_chars(start, end, value);
    return error == std::errc{} && is_coordinate(value) ? next : nullptr;
  };
  const auto whole = take_digits();
  std::ptrdiff_t places = 0;
  if (*p == decimal && is_digit(p[1])) {
    ++p;
    if (expects_long && end - p > 16 && are_eight_digits(p) && are_eight_digits(p + 7) &&
        whole > 0) {
      return read_in_full();
    }
    places = take_digits();
  }
  if (whole + places == 0) return nullptr;
  if (whole + places < std::ssize(powers) && *p != 'e' && *p != 'E') {
    const auto digits = static_cast<double>(static_cast<std::int64_t>(mantissa));
    value = std::copysign(digits / powers[places], negative ? -1.0 : 1.0);
    return p;
  }
  return read_in_full();
}

}  // namespace shoal::io
