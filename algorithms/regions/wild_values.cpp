#include "wild_values.hpp"

#include <queue>
#include <shoal/detail/memory.hpp>
#include <shoal/detail/worker.hpp>
#include <shoal/text.hpp>
#include <sstream>

namespace shoal::detail {
namespace {

/// Returns the `count` greatest of sign times a column, over all shards, the greatest first.
std::vector<double> greatest_of(const ObjectTable& table, int column, double sign,
                                std::size_t count) {
  std::priority_queue<double, std::vector<double>, std::greater<>> heap;
  for (std::int64_t i = 0; i < table.values.rows; ++i) {
    const double value = sign * table.values.row(i)[column];
    if (heap.size() < count || value > heap.top()) heap.push(value);
    if (heap.size() > count) heap.pop();
  }
  std::vector<double> own;
  for (; !heap.empty(); heap.pop()) own.push_back(heap.top());
  std::vector<double> all = table.rows.shards.joined(own);
  std::ranges::sort(all, std::greater{});
  all.resize(count);
  return all;
}

}  // namespace

WildValues::WildValues(const ObjectTable& table, int min_size, double widths,
                       const Diagnostics& diagnostics) {
  constexpr std::int64_t objects_for_each = 10;
  const auto count = static_cast<std::size_t>(
      std::min<std::int64_t>(min_size, table.rows.all_objects / objects_for_each));
  bool has_any = false;
  for (int k = 0; k < table.values.columns && count > 1; ++k) {
    const std::array ends = {greatest_of(table, k, -1, count), greatest_of(table, k, 1, count)};
    for (const int end : {0, 1}) {
      const std::vector<double>& far = ends[end];
      const double sign = end == 0 ? -1 : 1;
      const auto is_gap_above = [&](std::size_t i) {
        const double width = far[i] + ends[1 - end].back();
        return width > 0 && far[i - 1] - far[i] > widths * width;
      };
      std::size_t wild = count - 1;
      while (wild > 0 && !is_gap_above(wild)) --wild;
      limits_.push_back(sign * far[wild]);
      if (wild == 0) continue;
      has_any = true;
      std::ostringstream text;
      text << column_title(table.value_columns[k]) << " has "
           << counted(static_cast<std::int64_t>(wild), "wild value") << ", out to " << sign * far[0]
           << ", for which the search takes " << limits_.back()
           << "; --missing leaves such rows out, and --min-size 1 takes them as they are";
      diagnostics.warn(text.str());
    }
  }
  if (!has_any) limits_.clear();
}

Matrix<const double> WildValues::tamed(const ExecutionSpace& exec,
                                       const Matrix<const double>& values) const {
  if (limits_.empty()) return values;
  const Matrix<double> limits = upload_rows(exec, "shoal::clever::limits", limits_, 2);
  const auto tame =
      allocate<Matrix<double>>(exec, "shoal::clever::tame", values.extent(0), values.extent(1));
  Kokkos::parallel_for(
      "shoal::clever::tame", range(exec, values.extent_int(0)), KOKKOS_LAMBDA(std::int64_t i) {
        for (int k = 0; k < values.extent_int(1); ++k)
          tame(i, k) = Kokkos::clamp(values(i, k), limits(k, 0), limits(k, 1));
      });
  exec.fence("shoal::clever::tame");
  return tame;
}

}  // namespace shoal::detail
