#include "clever/label_relay.hpp"

#include <map>
#include <shoal/detail/message.hpp>

namespace shoal::cli {
namespace {

constexpr std::int64_t window_rows = 1 << 20;

template <class T>
std::vector<T> to_first_rank(const HostCommunicator& ranks, std::span<const T> items) {
  std::vector<std::span<const T>> parts(ranks.size());
  parts.front() = items;
  return ranks.exchange(parts);
}

}  // namespace

void LabelRelay::serve(const std::function<void(const io::LabelSource&)>& use) {
  const HostCommunicator& ranks = table_->shards;
  // Rank 0 names the end of each window, and 0 once it wants no more.
  const auto next_end = [&](std::int64_t end) {
    ranks.wait_for_all();
    return ranks.value_of(0, end);
  };
  if (ranks.rank() > 0) {
    while (const std::int64_t end = next_end(0)) relay(end, nullptr);
    return detail::throw_together(ranks, nullptr);
  }
  const std::exception_ptr error = detail::error_of([&] {
    use([&](io::LabelWriter& writer) {
      for (std::int64_t first = 0; first < table_->all_rows; first += window_rows) {
        relay(next_end(first + window_rows), &writer);
      }
    });
  });
  next_end(0);
  detail::throw_together(ranks, error);
}

void LabelRelay::relay(std::int64_t end, io::LabelWriter* writer) {
  // Of each piece: its first row, its numbers of objects and of skipped rows, and those rows.
  std::vector<std::int64_t> own;
  std::size_t objects = 0;
  for (; next_piece_ < table_->pieces.size(); ++next_piece_) {
    const Piece& piece = table_->pieces[next_piece_];
    if (piece.first_row >= end) break;
    own.insert(own.end(), {piece.first_row, piece.objects, std::ssize(piece.skipped)});
    own.insert(own.end(), piece.skipped.begin(), piece.skipped.end());
    objects += piece.objects;
  }
  const std::vector<std::int64_t> outlines = to_first_rank<std::int64_t>(table_->shards, own);
  const std::vector<int> regions = to_first_rank(table_->shards, regions_.first(objects));
  regions_ = regions_.subspan(objects);

  std::multimap<std::int64_t, io::RowLabels> by_row;
  std::span rest(regions);
  for (std::span outline(outlines); !outline.empty(); outline = outline.subspan(3 + outline[2])) {
    by_row.insert({outline[0], {rest.first(outline[1]), outline.subspan(3, outline[2])}});
    rest = rest.subspan(outline[1]);
  }
  for (const auto& [first_row, labels] : by_row) writer->write(labels);
}

}  // namespace shoal::cli
