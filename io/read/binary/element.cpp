#include "read/binary/element.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <limits>
#include <shoal/io/dates.hpp>
#include <utility>

namespace shoal::io {
namespace {

/// IEEE binary16, for which C++20 has no type.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const unsigned exponent = (bits >> 10U) & 31U;
    const unsigned fraction = bits & 1023U;
    double size =
        exponent == 0 ? fraction * 0x1p-24 : (fraction + 1024) * 0x1p-25 * (1U << exponent);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
    return bits >= 0x8000 ? -size : size;
  }
};

template <class T>
T load(const char* from, bool swapped) {
  std::array<char, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), from, sizeof(T));
  if (swapped) std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<T>(bytes);
}

/// Calls `use` with a value of the C++ type of a numeric element.
template <class Use>
void with_type(Element element, Use use) {
  const auto by_size = [&](auto one, auto two, auto four, auto eight) {
    if (element.size == 1) use(one);
    if (element.size == 2) use(two);
    if (element.size == 4) use(four);
    if (element.size == 8) use(eight);
  };
  if (element.kind == Element::Kind::real) {
    by_size(Half{}, Half{}, float{}, double{});
  } else if (element.kind == Element::Kind::signed_integer) {
    by_size(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
  } else {
    by_size(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  }
}

}  // namespace

std::string to_utf8(std::u32string text) {
  for (char32_t& c : text) {
    if (c > 0x10FFFF || (c >= 0xD800 && c <= 0xDFFF)) c = U'\uFFFD';
  }
  // This is the only conversion in the standard library that needs no locale and is not deprecated.
  const std::u8string bytes = std::filesystem::path(text).u8string();
  return {bytes.begin(), bytes.end()};
}

void to_doubles(Element element, const char* from, std::size_t from_stride, std::size_t rows,
                std::size_t run, double* to, std::size_t to_stride) {
  if (from_stride == run * element.size && to_stride == run) run *= std::exchange(rows, 1);
  with_type(element, [=]<class T>(T /*type*/) {
    const auto convert = [=](std::size_t width, bool swapped) {
      for (std::size_t row = 0; row < rows; ++row) {
        const char* __restrict const first = from + row * from_stride;
        double* __restrict const out = to + row * to_stride;
        for (std::size_t k = 0; k < width; ++k) {
          out[k] = static_cast<double>(load<T>(first + k * sizeof(T), swapped));
        }
      }
    };
    // With constant arguments, the compiler vectorises the usual cases, or removes their inner
    // loop.
    if (element.swapped) return convert(run, true);
    if (run == 1) return convert(1, false);
    if (run == 2) return convert(2, false);
    convert(run, false);
  });
}

double to_seconds(Element element, const char* from) {
  if (element.kind != Element::Kind::date) return parse_date(to_text(element, from)).value_or(NAN);
  const auto ticks = load<std::int64_t>(from, element.swapped);
  if (ticks == std::numeric_limits<std::int64_t>::min()) return NAN;  // NumPy's NaT
  if (element.tick >= 1) return static_cast<double>(ticks) * element.tick;
  // A double cannot hold a count of nanoseconds exactly, so whole seconds are converted separately.
  const std::int64_t rate = std::llround(1 / element.tick);
  const std::int64_t whole = ticks / rate;
  return static_cast<double>(whole) + static_cast<double>(ticks % rate) / static_cast<double>(rate);
}

std::string to_text(Element element, const char* from) {
  if (element.kind == Element::Kind::bytes) return {from, std::find(from, from + element.size, 0)};
  if (element.kind == Element::Kind::utf32) {
    std::u32string text;
    for (std::size_t i = 0; i < element.size; i += 4)
      text += load<char32_t>(from + i, element.swapped);
    return to_utf8(text.substr(0, text.find(U'\0')));
  }
  std::array<char, 32> digits{};
  char* end = digits.data();
  with_type(element, [&]<class T>(T /*type*/) {
    const T value = load<T>(from, element.swapped);
    if constexpr (std::is_integral_v<T>) {
      end = std::to_chars(digits.data(), &digits.back(), value).ptr;
    } else if (const auto real = static_cast<double>(value); !std::isnan(real)) {
      end = std::to_chars(digits.data(), &digits.back(), real).ptr;
    }
  });
  return {digits.data(), end};
}

std::string to_text(double value) {
  return to_text({Element::Kind::real, sizeof value}, reinterpret_cast<const char*>(&value));
}

}  // namespace shoal::io
