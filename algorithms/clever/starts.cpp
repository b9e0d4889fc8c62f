#include "starts.hpp"

#include <algorithm>
#include <set>

namespace shoal::detail::climb {

Rows draw_distinct(const StartDraws& draw, std::int64_t count, std::int64_t end) {
  std::set<std::int64_t> drawn;
  for (std::int64_t last = end - std::min(count, end); last < end; ++last) {
    if (!drawn.insert(static_cast<std::int64_t>(draw(last) % (last + 1))).second)
      drawn.insert(last);
  }
  return {drawn.begin(), drawn.end()};
}

Rows first_at_random(Rows rows, std::int64_t count, const StartDraws& draw) {
  const auto place = [&](std::int64_t row) { return std::pair(draw(row), row); };
  const auto end = rows.begin() + std::min(count, std::ssize(rows));
  std::ranges::partial_sort(rows.begin(), end, rows.end(), {}, place);
  return {rows.begin(), end};
}

Rows offspring_of(const std::vector<const Rows*>& parents, StartDraws draw, std::int64_t objects,
                  bool keeps_size) {
  constexpr std::int64_t most_exchanged = 4;
  const Rows& first = *parents[draw(-1) % std::min<std::size_t>(parents.size(), 2)];
  const Rows& second = *parents[draw(-2) % parents.size()];
  const auto few_of = [&](const Rows& rows) {
    return std::min((std::ssize(rows) + 2) / 4, most_exchanged);
  };
  const Rows kept = first_at_random(first, std::ssize(first) - few_of(first), draw);
  std::set<std::int64_t> child(kept.begin(), kept.end());
  ++draw.round;
  Rows added = first_at_random(second, few_of(second), draw);
  std::ranges::copy(draw_distinct(draw, 2, objects), std::back_inserter(added));
  if (keeps_size) added.insert(added.end(), first.begin(), first.end());
  for (const std::int64_t row : added) {
    if (!keeps_size || child.size() < first.size()) child.insert(row);
  }
  return {child.begin(), child.end()};
}

}  // namespace shoal::detail::climb
