#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace shoal::cli {

// These parse an option's text into `value`. Each throws InvalidArgument unless all of the text is
// such a value. A count may be written as 1e6.
void parse_value(const std::string& text, std::string& value);
void parse_value(const std::string& text, bool& value);
void parse_value(const std::string& text, double& value);
void parse_value(const std::string& text, int& value);
void parse_value(const std::string& text, std::int64_t& value);
void parse_value(const std::string& text, std::uint64_t& value);

template <class T>
void parse_value(const std::string& text, std::optional<T>& value) {
  parse_value(text, value.emplace());
}

}  // namespace shoal::cli
