#pragma once

// These functions format names and numbers for messages, and parse them from options.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal {

/// Returns the text without the spaces, tabs and no-break spaces at either end.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Returns the trimmed text with ASCII letters in lower case. Names are compared in this form.
[[nodiscard]] std::string folded(std::string_view text);

/// Makes text safe for a one-line message. Control characters, and bytes that are not UTF-8, become
/// \xNN.
[[nodiscard]] std::string printable(std::string_view text);

/// Returns printable text, cut after the character that holds byte number `most`. "..." marks a
/// cut.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t most);

/// Returns printable text in quotes, cut short enough for a message.
[[nodiscard]] std::string excerpt(std::string_view text);

/// A message lists at most this many items.
inline constexpr std::size_t max_listed = 60;

/// Joins the items as "a, b, c". The end of a long list is replaced by a count.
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

/// Parses the whole of `text` as an unsigned integer, and returns nothing if it is not one.
[[nodiscard]] std::optional<std::uint64_t> parse_count(std::string_view text);

}  // namespace shoal
