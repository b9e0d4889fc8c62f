#include "options/values.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>

namespace shoal::cli {
namespace {

template <class T>
bool parse_all(const std::string& text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

template <class T>
void parse_whole(const std::string& text, T& value) {
  constexpr T most = std::numeric_limits<T>::max();
  if (!text.starts_with('-') && parse_all(text, value)) return;
  double real = 0;
  if (!parse_all(text, real) || real < 0 || real != std::floor(real) ||
      real >= static_cast<double>(most)) {
    throw InvalidArgument(excerpt(text) + " is not a whole number from 0 to " +
                          std::to_string(most));
  }
  value = static_cast<T>(real);
}

}  // namespace

void parse_value(const std::string& text, std::string& value) { value = text; }
void parse_value(const std::string& text, int& value) { parse_whole(text, value); }
void parse_value(const std::string& text, std::int64_t& value) { parse_whole(text, value); }
void parse_value(const std::string& text, std::uint64_t& value) { parse_whole(text, value); }

void parse_value(const std::string& text, bool& value) {
  constexpr std::array<std::string_view, 4> words = {"yes", "no", "true", "false"};
  value = position_among(text, words) % 2 == 0;
}

void parse_value(const std::string& text, double& value) {
  if (!parse_all(text, value) || !std::isfinite(value)) {
    throw InvalidArgument(excerpt(text) + " is not a number");
  }
}

}  // namespace shoal::cli
