#include <algorithm>
#include <numeric>
#include <shoal/cluster_totals.hpp>
#include <shoal/errors.hpp>
#include <shoal/quality.hpp>
#include <vector>

namespace shoal {
namespace {

using Counts = std::span<const std::int64_t>;

std::int64_t sum(Counts counts) {
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

std::int64_t checked_total(Counts counts, int classes) {
  const std::int64_t total = sum(counts);
  if (classes < 1 || counts.size() % classes != 0 || total < 1) {
    throw InvalidArgument("the class counts must be a whole table, and count at least one row");
  }
  return total;
}

/// Returns the number of pairs among that many rows. It uses double, because the product overflows
/// 64 bits at about 2^32 rows.
double pairs(std::int64_t rows) {
  return static_cast<double>(rows) * static_cast<double>(rows - 1) / 2;
}

double pairs_within(Counts groups) {
  return std::accumulate(groups.begin(), groups.end(), 0.0,
                         [](double total, std::int64_t rows) { return total + pairs(rows); });
}

}  // namespace

double purity(Counts counts, int classes) {
  const std::int64_t total = checked_total(counts, classes);
  std::int64_t commonest = 0;
  for (std::size_t first = 0; first < counts.size(); first += classes) {
    commonest += std::ranges::max(counts.subspan(first, classes));
  }
  return static_cast<double>(commonest) / static_cast<double>(total);
}

double adjusted_rand_index(Counts counts, int classes) {
  const std::int64_t total = checked_total(counts, classes);
  std::vector<std::int64_t> cluster_sizes(counts.size() / classes);
  std::vector<std::int64_t> class_sizes(classes);
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    cluster_sizes[cell / classes] += counts[cell];
    class_sizes[cell % classes] += counts[cell];
  }
  const double in_both = pairs_within(counts);
  const double in_clusters = pairs_within(cluster_sizes);
  const double in_classes = pairs_within(class_sizes);
  // This also covers the cases in which the formula gives 0/0.
  if (in_both == in_clusters && in_both == in_classes) return 1;
  const double expected = in_clusters * in_classes / pairs(total);
  return (in_both - expected) / ((in_clusters + in_classes) / 2 - expected);
}

std::optional<Quality> measure_quality(const StreamResult& result) {
  const StreamModel& micro = result.micro;
  if (std::reduce(micro.class_counts.begin(), micro.class_counts.end()) == 0) return {};
  const ClusterTotals totals = cluster_totals(micro, result.macro);
  return Quality{purity(micro.class_counts, micro.classes),
                 purity(totals.class_counts, micro.classes),
                 adjusted_rand_index(totals.class_counts, micro.classes)};
}

}  // namespace shoal
