#include <algorithm>
#include <numeric>
#include <shoal/errors.hpp>
#include <shoal/region_result.hpp>
#include <utility>

namespace shoal {

void RegionResult::require_labels() const {
  if (rows.all_rows > 0) return;
  throw InvalidArgument(
      "a result that was loaded lacks the labels of its rows; they are in its labels.csv");
}

std::vector<int> RegionResult::labels() const {
  require_labels();
  std::vector<int> all;
  std::span<const int> rest = object_regions;
  for (const RowRange& range : rows.ranges) {
    std::ranges::copy(with_gaps(rest.first(range.objects), range.skipped), std::back_inserter(all));
    rest = rest.subspan(range.objects);
  }
  return all;
}

RegionFinderOptions RegionResult::finder_options() const {
  RegionFinderOptions same{.fitness = fitness, .search = options};
  if (fitness != FitnessKind::custom) same.reward = reward;
  same.search.min_size = options.min_size.value_or(1);
  same.expression = expression;
  same.direction = direction;
  same.class_name = class_sought;
  same.permutations = permutations;
  if (metric != MetricKind::given) {
    same.metric = metric;
    same.normalize = scaling.method;
  }
  return same;
}

std::int64_t RegionResult::objects() const {
  std::int64_t total = 0;
  for (const Region& region : model.regions) total += region.size;
  return total;
}

std::optional<std::string> RegionResult::class_name(const Region& region,
                                                    std::size_t statistic) const {
  if (fitness != FitnessKind::purity || statistic != 0) return {};
  const double number = region.statistics[statistic];
  const bool known = number >= 0 && number < static_cast<double>(classes.size());
  return known ? classes[static_cast<std::size_t>(number)] : "";
}

std::string RegionResult::ending() const {
  if (model.interrupted) return "interrupted";
  return model.best().state == CleverRun::State::climbing ? "iteration limit" : "converged";
}

std::vector<int> RegionResult::ranking() const {
  std::vector<int> numbers(model.regions.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::sort(numbers, {}, [&](int r) { return std::pair(-model.regions[r].reward, r); });
  return numbers;
}

void RegionResult::require_named_metric() const {
  if (metric == MetricKind::given) {
    throw InvalidArgument("these regions come from --distances, which has none for new rows");
  }
  if (metric == MetricKind::custom) {
    throw InvalidArgument(
        "these regions come from a metric of your own, so only a call that is given its type can "
        "use them");
  }
}

void RegionResult::validate_checkpoint() const {
  if (!columns.empty()) scaling.validate();
  options.validate();
  reward.validate();
  if (std::ssize(columns) != scaling.columns()) {
    throw DataError("its scaling and its columns do not fit each other");
  }
}

void RegionResult::validate() const {
  validate_checkpoint();
  const std::size_t regions = model.regions.size();
  const auto is_described = [&](const Region& region) {
    return region.statistics.size() == statistic_names.size();
  };
  const auto is_region = [&](int region) { return region >= 0 && std::cmp_less(region, regions); };
  const bool has_sites = !sites.regions.empty() &&
                         sites.points.size() == sites.regions.size() * dims() &&
                         std::ranges::all_of(sites.regions, is_region);
  if (!has_sites || (!centroids.empty() && centroids.size() != regions * columns.size()) ||
      input_rows.size() != regions || points.size() != regions * dims() || model.best_run < 0 ||
      model.best_run >= std::ssize(model.runs) || !model.best().started() ||
      !std::ranges::all_of(model.regions, is_described)) {
    throw DataError("its regions, runs and columns do not fit each other");
  }
}

}  // namespace shoal
