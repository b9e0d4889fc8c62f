#include <array>
#include <shoal/row_map.hpp>

namespace shoal {

RowRange RowMap::count_rows(std::int64_t rows, const std::vector<std::int64_t>& skipped) {
  RowRange range{all_rows, all_objects, rows - std::ssize(skipped), skipped};
  all_rows += rows;
  all_objects += range.objects;
  return range;
}

std::vector<Stretch> RowMap::stretches() const {
  std::vector<Stretch> list;
  for (const RowRange& range : ranges) {
    if (list.empty() || list.back().first + list.back().count < range.first_object) {
      list.push_back({range.first_object, 0});
    }
    list.back().count += range.objects;
  }
  return list;
}

std::vector<std::int64_t> RowMap::input_rows(std::span<const std::int64_t> objects) const {
  return collect<std::int64_t>(objects, 1,
                               [](auto /*own*/, const RowRange& range, std::int64_t place) {
                                 for (const std::int64_t position : range.skipped)
                                   place += int{position <= place};
                                 return std::array{range.first_row + place + 1};
                               });
}

std::vector<int> with_gaps(std::span<const int> kept, std::span<const std::int64_t> skipped) {
  std::vector<int> all;
  all.reserve(kept.size() + skipped.size());
  for (const std::int64_t position : skipped) {
    const std::span<const int> run = kept.first(position - all.size());
    all.insert(all.end(), run.begin(), run.end());
    all.push_back(-1);
    kept = kept.subspan(run.size());
  }
  all.insert(all.end(), kept.begin(), kept.end());
  return all;
}

}  // namespace shoal
