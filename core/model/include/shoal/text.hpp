#pragma once

// These functions put names and numbers into messages, and take them out of options.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

/// Without the spaces, tabs and no-break spaces at either end.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Trimmed, with ASCII letters in lower case: the form in which names are compared.
[[nodiscard]] std::string folded(std::string_view text);

/// Fit for a one-line message: control characters, and bytes that are not UTF-8, become \xNN.
[[nodiscard]] std::string printable(std::string_view text);

/// Printable, and cut after the character that holds byte number `most`.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t most);

/// Printable, cut to a length that a message can hold, and in quotes.
[[nodiscard]] std::string excerpt(std::string_view text);

/// "a, b, c", with the end of a long list left out.
[[nodiscard]] std::string listed(const std::vector<std::string>& items);

/// Returns a text such as "1,234,567".
[[nodiscard]] std::string grouped(std::int64_t count);

/// Returns a text such as "1 row" or "1,200 rows".
[[nodiscard]] std::string counted(std::int64_t count, const std::string& noun);

/// Returns the number with that many digits after the point.
[[nodiscard]] std::string fixed(double value, int decimals);

/// Returns the position of `text` among `names`. Throws InvalidArgument if it is none of them.
[[nodiscard]] std::size_t position_among(std::string_view text,
                                         std::span<const std::string_view> names);

/// The whole of `text` as a number without a sign.
[[nodiscard]] std::optional<std::uint64_t> parse_count(std::string_view text);

}  // namespace shoal
