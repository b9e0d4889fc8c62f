#pragma once

// Brings formats of dates into the one spelling that DateParser takes.

#include <string>
#include <string_view>

namespace shoal::io {

/// Returns a --time-format with each field in one spelling, and without the fraction of a second
/// and a final zone, which may always follow. Throws InvalidArgument if it is no format.
[[nodiscard]] std::string normal_format(std::string_view format);

/// Translates a pattern of Java's SimpleDateFormat, as ARFF declares it. The result is empty if the
/// pattern has no counterpart.
[[nodiscard]] std::string format_from_java(std::string_view pattern);

/// Tells whether a normal format has any of the fields with these letters.
[[nodiscard]] bool has_field(std::string_view format, std::string_view letters);

}  // namespace shoal::io
