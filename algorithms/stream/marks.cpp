#include "marks.hpp"

#include <algorithm>
#include <cmath>

#include "model_rows.hpp"

namespace shoal::detail {
namespace {

/// Appends `count` of a cluster's rows, which came after the time `from`.
void append_part(StreamModel& model, ClusterRow row, std::int64_t count, double from) {
  const double share = static_cast<double>(count) / static_cast<double>(row.arrivals.count);
  std::vector<double> m2(row.m2, row.m2 + model.dims);
  for (double& squares : m2) squares *= share;
  std::vector<std::int64_t> classes(row.class_counts, row.class_counts + row.classes);
  // Rounding the running total keeps the classes from adding up to more than the rows.
  double total = 0;
  for (std::int64_t& rows : classes) {
    const double before = std::exchange(total, total + share * static_cast<double>(rows));
    rows = std::llround(total) - std::llround(before);
  }
  Arrivals& arrivals = row.arrivals;
  if (count < arrivals.count) {
    const double span = arrivals.last - from;
    const double of_row = arrivals.weight / static_cast<double>(arrivals.count);
    const auto rows = static_cast<double>(count);
    arrivals = {count, from + span / 2, rows * span * span / 12, arrivals.last, rows * of_row};
  }
  row.m2 = m2.data();
  row.class_counts = classes.data();
  append(model, row);
}

}  // namespace

int Marks::add(std::int64_t rows, double last, double next) {
  int slot = static_cast<int>(marks_.size());
  if (slot == Mark::slots) {
    // Without mark i, a horizon that just passes the mark after it is widened by this factor.
    const auto widening = [&](int i) {
      const std::int64_t after = i + 1 < Mark::slots ? marks_[i + 1].rows : rows;
      const auto horizon = static_cast<double>(std::max<std::int64_t>(rows - after, buffer_));
      return 1 + static_cast<double>(after - marks_[i - 1].rows) / horizon;
    };
    int spare = 1;
    for (int i = 2; i < Mark::slots; ++i) spare = widening(i) < widening(spare) ? i : spare;
    if (widening(spare) > 2) spare = 0;
    slot = marks_[spare].slot;
    marks_.erase(marks_.begin() + spare);
  }
  marks_.push_back({rows, last, next, slot});
  return slot;
}

void Marks::narrow(Window& window, double wanted_from, const ClusterStorage& storage) const {
  const auto after = std::ranges::upper_bound(marks_, wanted_from, {}, &Mark::last);
  if (after == marks_.begin() || after[-1].last <= window.from) return;
  const Mark mark = after[-1];
  const std::vector<ClusterHeader> headers = storage.headers();
  const std::vector<std::int64_t> marked = storage.marked_counts();
  const StreamModel& wide = window.clusters;
  StreamModel model = empty_model(wide.dims, wide.classes, wide.size());
  for (std::size_t i = 0; i < wide.size(); ++i) {
    if (wide.last_time[i] <= mark.last) continue;
    // A cluster that has expired since then has no marks, and stays whole.
    std::int64_t count = wide.count[i];
    const auto alive = std::ranges::lower_bound(headers, wide.id[i], {}, &ClusterHeader::id);
    if (alive != headers.end() && alive->id == wide.id[i]) {
      const std::int64_t earlier = marked[(alive - headers.begin()) * Mark::slots + mark.slot];
      count = std::min(count, alive->arrivals.count - earlier);
    }
    if (count > 0) append_part(model, row_of(wide, i), count, mark.last);
  }
  if (model.size() == 0) return;
  window.from = wanted_from < mark.next ? wanted_from : mark.last;
  window.points = model.counts.rows;
  window.clusters = std::move(model);
}

}  // namespace shoal::detail
