#include "label_relay.hpp"

#include <map>
#include <shoal/detail/message.hpp>

namespace shoal::io {
namespace {

constexpr std::int64_t window_rows = 1 << 20;

template <class T>
std::vector<T> to_first_rank(const HostCommunicator& ranks, std::span<const T> items) {
  std::vector<std::span<const T>> parts(ranks.size());
  parts.front() = items;
  return ranks.exchange(parts);
}

}  // namespace

void LabelRelay::serve(const std::function<void(const LabelSource&)>& use) {
  const HostCommunicator& ranks = rows_->shards;
  // The labels travel in windows of rows. Rank 0 announces the end of each window, and announces 0
  // once it wants no more.
  const auto next_end = [&](std::int64_t end) {
    ranks.wait_for_all();
    return ranks.value_of(0, end);
  };
  if (ranks.rank() > 0) {
    while (const std::int64_t end = next_end(0)) relay(end, nullptr);
    return detail::throw_together(ranks, nullptr);
  }
  const std::exception_ptr error = detail::error_of([&] {
    use([&](LabelWriter& writer) {
      for (std::int64_t first = 0; first < rows_->all_rows; first += window_rows) {
        relay(next_end(first + window_rows), &writer);
      }
    });
  });
  next_end(0);
  detail::throw_together(ranks, error);
}

void LabelRelay::relay(std::int64_t end, LabelWriter* writer) {
  // Each range is sent as its first row, its numbers of objects and of skipped rows, and then the
  // skipped rows.
  std::vector<std::int64_t> own;
  std::size_t objects = 0;
  for (; next_range_ < rows_->ranges.size(); ++next_range_) {
    const RowRange& range = rows_->ranges[next_range_];
    if (range.first_row >= end) break;
    own.insert(own.end(), {range.first_row, range.objects, std::ssize(range.skipped)});
    own.insert(own.end(), range.skipped.begin(), range.skipped.end());
    objects += range.objects;
  }
  const std::vector<std::int64_t> outlines = to_first_rank<std::int64_t>(rows_->shards, own);
  const std::vector<int> regions = to_first_rank(rows_->shards, regions_.first(objects));
  regions_ = regions_.subspan(objects);

  std::multimap<std::int64_t, RowLabels> by_row;
  std::span rest(regions);
  for (std::span outline(outlines); !outline.empty(); outline = outline.subspan(3 + outline[2])) {
    by_row.insert({outline[0], {rest.first(outline[1]), outline.subspan(3, outline[2])}});
    rest = rest.subspan(outline[1]);
  }
  for (const auto& [first_row, labels] : by_row) writer->write(labels);
}

}  // namespace shoal::io
