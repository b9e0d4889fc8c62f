#include <shoal/quality.hpp>
#include <shoal/region_finder.hpp>
#include <shoal/runtime.hpp>
#include <shoal/stopwatch.hpp>
#include <sstream>

#include "named_search.hpp"
#include "region_points.hpp"
#include "region_statistics.hpp"
#include "table_from_memory.hpp"

namespace shoal {
namespace {

using detail::PreparedSearch;

/// Returns a result with its columns and with every choice that precedes the search.
RegionResult settings_for(const ObjectTable& table, const RegionFinderOptions& options,
                          const Context& context) {
  options.validate(table.parts);
  RegionResult result{table.coordinate_columns, table.value_columns, table.classes};
  if (!table.parts.distances) {
    const auto sphere = find_sphere(result.columns, options.metric, context.diagnostics);
    result.scaling = Scaling::unscaled(table.coordinates.columns, sphere);
    result.scaling.unit_length = options.metric == MetricKind::cosine;
    result.metric = sphere ? MetricKind::haversine : options.metric.value_or(MetricKind::euclidean);
  }
  result.is_weighted = table.parts.weights;
  result.fitness = options.fitness_for(table.parts);
  result.options = options.search_for(table.parts, table.rows.all_objects);
  result.reward = options.reward;
  result.expression = options.expression;
  result.direction = options.direction;
  result.class_sought = options.class_name;
  result.permutations = options.permutations;
  result.hotspot_model = options.model_for(table.parts);
  if (result.fitness != FitnessKind::hotspot && options.spread_for(table.parts) == Spread::runs &&
      result.options.run_count() < context.ranks.size()) {
    context.diagnostics.note("there are fewer runs than ranks; more --restarts would use them all");
  }
  return result;
}

void name_statistics(RegionResult& result) {
  if (result.fitness != FitnessKind::custom) {
    result.statistic_names = result.titles_of_statistics();
    return;
  }
  for (std::size_t s = 0; s < result.model.regions.front().statistics.size(); ++s) {
    result.statistic_names.push_back("statistic_" + std::to_string(s + 1));
  }
}

/// Numbers the regions, and says where they and their representatives are.
void finish_regions(const PreparedSearch& search, const ObjectTable& table) {
  RegionResult& result = search.result;
  detail::rank_regions(result);
  std::vector<std::int64_t> representatives;
  for (const Region& region : result.model.regions)
    representatives.push_back(region.representative);
  std::vector<std::int64_t> rising = representatives;
  std::ranges::sort(rising);
  const std::vector<std::int64_t> rows = result.rows.input_rows(rising);
  for (const std::int64_t object : representatives)
    result.input_rows.push_back(rows[std::ranges::lower_bound(rising, object) - rising.begin()]);
  result.points = detail::points_of(search.exec, search.points, result, representatives);
  detail::locate_regions(search, table.weights);
  result.sample.regions = result.rows.collect<std::int64_t>(
      result.sample.objects, 1,
      [&](std::int64_t own, auto&&...) { return std::array{result.object_regions[own]}; });
  name_statistics(result);
}

/// Hot spots are found afresh on resuming, but must not take the place of another result.
void require_same_hot_spots(const RegionResult& earlier, const RegionResult& result) {
  if (earlier.model.runs.empty() || result.fitness != FitnessKind::hotspot) return;
  const auto side = [](const RegionResult& of) { return of.direction.value_or(Direction::high); };
  if (earlier.fitness != result.fitness || earlier.objects() != result.objects() ||
      earlier.columns != result.columns || side(earlier) != side(result) ||
      !(std::abs(earlier.baseline - result.baseline) <= 1e-9 * std::abs(result.baseline))) {
    throw DataError("the search to resume was of other rows or options; --force replaces it");
  }
}

void warn_of_ending(const RegionResult& result, std::optional<int> constant_value,
                    const Diagnostics& diagnostics) {
  if (result.model.interrupted) {
    diagnostics.warn("the search was cut short; --resume carries it on");
  } else if (result.model.best().state == CleverRun::State::climbing) {
    diagnostics.warn("the search was still improving after " +
                     counted(result.options.max_iterations, "iteration") +
                     "; --resume with a higher --max-iterations carries it on");
  }
  if (result.model.fitness() != 0 || result.fitness == FitnessKind::custom ||
      result.fitness == FitnessKind::medoids)
    return;
  std::ostringstream why;
  if (constant_value) {
    why << column_title(result.values[*constant_value]) << " is constant";
  } else if (result.options.min_size > result.objects() / 2) {
    why << "--min-size is over half of the " << counted(result.objects(), "row");
  } else if (!result.reward.threshold) {
    why << "no region that was tried earns a reward";
  } else {
    why << "no region that was tried passes the threshold of " << *result.reward.threshold
        << "; try another --threshold, or more --initial-regions";
  }
  diagnostics.warn("the fitness is 0, so the regions are arbitrary: " + why.str());
}

std::optional<Quality> agreement(const RegionResult& result, const std::vector<int>& labels) {
  const int classes = static_cast<int>(result.classes.size());
  std::vector<std::int64_t> counts(result.model.regions.size() * classes);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] >= 0) ++counts[std::int64_t{result.object_regions[i]} * classes + labels[i]];
  }
  result.rows.shards.sum(counts);
  if (std::ranges::count(counts, 0) == std::ssize(counts)) return {};
  return Quality{.purity = purity(counts, classes), .ari = adjusted_rand_index(counts, classes)};
}

}  // namespace

std::pair<detail::climb::Objects, detail::climb::AnyMetric> PreparedSearch::named_space() const {
  using namespace climb;
  if (result.metric == MetricKind::given) {
    const GivenDistances distances{Coordinates(as_points(points))};
    return {objects_of(exec, distances), AnyMetric(distances)};
  }
  return with_named_metric(result, [&](const auto& metric) {
    return std::pair(objects_of(exec, as_points(points), metric, control.ranks), AnyMetric(metric));
  });
}

RegionFinder::RegionFinder(const ExecutionSpace& exec, RegionFinderOptions options, Context context)
    : exec_(exec), options_(std::move(options)), context_(std::move(context)) {}

RegionFinder RegionFinder::with_types(bool of_metric) const {
  if (options_.fitness.value_or(FitnessKind::custom) != FitnessKind::custom ||
      (of_metric && options_.metric.value_or(MetricKind::custom) != MetricKind::custom)) {
    throw InvalidArgument("choose a fitness or a metric either by name or by type, not both");
  }
  RegionFinder other = *this;
  other.options_.fitness = FitnessKind::custom;
  if (of_metric) other.options_.metric = MetricKind::custom;
  return other;
}

RegionResult RegionFinder::find(const RegionData& data) const { return search(data, nullptr); }

RegionResult RegionFinder::find_in_table(ObjectTable table) const {
  return search_table(table, nullptr);
}

RegionResult RegionFinder::search(const RegionData& data, const Search& run) const {
  // The warnings of one search are no part of the next one's result.
  RegionFinder once = *this;
  once.context_.diagnostics = context_.diagnostics.branch();
  ObjectTable table = detail::table_from_memory(exec_, data, options_, once.context_);
  return once.search_table(table, run);
}

CleverControl RegionFinder::control_for(const ObjectTable& table,
                                        const RegionResult& settings) const {
  const auto must_stop = [this, watch = Stopwatch()] {
    return context_.is_interrupted() ||
           (options_.time_limit && watch.seconds() >= *options_.time_limit);
  };
  const auto proceed = [this, must_stop](int number, const CleverRun& run) {
    if (observer_) observer_(number, run);
    return !must_stop();
  };
  const auto save = [this, settings](const std::vector<CleverRun>& runs) {
    RegionResult state = settings;
    state.model = {.runs = runs, .interrupted = true};
    checkpoints_.save(state);
  };
  return {earlier_.model.runs,
          proceed,
          {context_.ranks, options_.spread_for(table.parts), table.rows.stretches()},
          must_stop,
          {checkpoints_.is_due, save}};
}

RegionResult RegionFinder::search_table(ObjectTable& table, const Search& run) const {
  const Diagnostics diagnostics = context_.diagnostics.branch();
  RegionResult result = settings_for(table, options_, context_);
  table.complete_distances(diagnostics);
  const std::optional<int> constant_value = table.constant_value();
  ObjectSample sample = table.sample();
  if (result.metric != MetricKind::custom)
    sample.footprint = table.footprint(sample, result.scaling.sphere);

  const Stopwatch watch;
  result.rows = table.rows;
  const Matrix<double> points =
      table.parts.distances
          ? detail::move_to_device(exec_, table.distances)
          : detail::scaled_points(exec_, options_.normalize, table, result, diagnostics);
  PreparedSearch search{exec_, points, control_for(table, result), result};
  const Vector<double> weights = detail::upload(exec_, "shoal::clever::weights", table.weights);
  search.control.weights = {weights.data(), weights.size()};
  result.sample = std::move(sample);
  result.kept = std::move(table.kept);
  if (run) {
    detail::take_regions(search, run(search));
  } else {
    detail::run_named(search, table, {context_.ranks, diagnostics, context_.interrupted});
  }
  finish_regions(search, table);
  require_same_hot_spots(earlier_, result);
  warn_of_ending(result, constant_value, diagnostics);

  RunRecord& record = result.run;
  record.seconds.total = record.seconds.search = watch.seconds();
  record.label = table.parts.labels ? "label" : "";
  record.weight = table.parts.weights ? "weight" : "";
  record.skip_bad_rows = options_.skip_bad_rows;
  record.skipped_rows = table.rows.all_rows - table.rows.all_objects;
  record.quality = agreement(result, table.labels);
  record.backend = backend_name();
  record.threads = host_threads();
  record.ranks = context_.ranks.size();
  record.bytes_sent = table.rows.shards.max_of(context_.ranks.bytes_sent());
  record.warnings = diagnostics.warnings();
  return result;
}

}  // namespace shoal
