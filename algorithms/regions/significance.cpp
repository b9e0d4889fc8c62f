#include "significance.hpp"

#include "named_fitness.hpp"
#include "region_points.hpp"
#include "scan/hot_spots.hpp"

namespace shoal::detail {
namespace {

/// These many cells are centres of ellipses. A hot spot is found by the windows, and so needs more.
constexpr int elliptic_for_tests = 96;
constexpr int elliptic_for_hot_spots = 256;

template <class T>
std::vector<T> collect_each(const RowMap& rows, const std::vector<std::int64_t>& objects,
                            const std::vector<T>& own) {
  using Wide = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
  const std::vector<Wide> wide = collect_in_any_order<Wide>(
      rows, objects, 1, [&](std::int64_t i) { return std::array{own[i]}; });
  return {wide.begin(), wide.end()};
}

template <class F>
Scanner sample_scanner(F& fitness, const PreparedSearch& search, const ShuffledSample& sample,
                       const Cells& cells, const Windows& windows, ScanStatistic statistic) {
  const RegionResult& result = search.result;
  FitnessData data = climb::data_without_distances(search.exec, std::ssize(sample.objects), {},
                                                   {sample.weights.data(), sample.weights.size()});
  data.min_size = result.options.min_size.value_or(1);
  return {fitness,      data,
          windows,      collect_each(result.rows, sample.objects, cells.of_object),
          cells.size(), statistic};
}

/// Returns for each region the greatest reward of a window that lies mostly within it. One that is
/// smaller than any window gets the smallest that has a reward, around its representative.
std::vector<double> best_within(const RegionResult& result, const Cells& cells,
                                const Windows& windows, const std::vector<double>& rewards) {
  const std::vector<int> region_of = collect_each(result.rows, cells.sites, result.object_regions);
  std::vector<double> best(result.model.regions.size(), -infinity<double>);
  for (const Sweep& sweep : windows.sweeps) {
    const int region = region_of[windows.cells[sweep.first_cell]];
    for (int w = sweep.first_window; w < sweep.end_window; ++w) {
      if (rewards[w] <= best[region]) continue;
      const auto members = windows.cells_of(sweep, w);
      const auto within =
          std::ranges::count_if(members, [&](int cell) { return region_of[cell] == region; });
      if (3 * within >= 2 * std::ssize(members)) best[region] = rewards[w];
    }
  }
  std::vector<std::int64_t> representatives;
  for (const Region& region : result.model.regions)
    representatives.push_back(region.representative);
  const std::vector<int> homes = collect_each(result.rows, representatives, cells.of_object);
  for (std::size_t r = 0; r < best.size(); ++r) {
    const Sweep& circle = windows.sweeps[homes[r]];
    for (int w = circle.first_window; w < circle.end_window && std::isinf(best[r]); ++w)
      best[r] = rewards[w];
  }
  return best;
}

}  // namespace

ShuffledSample::ShuffledSample(const ExecutionSpace& exec, const ObjectTable& table,
                               const WildValues& wild) {
  constexpr std::int64_t most = 1 << 18;
  objects = spread_sample(table.rows.all_objects, most);
  if (table.values.columns > 0) {
    const std::vector<double> values = table.rows.collect<double>(
        objects, table.values.columns,
        [&](std::int64_t own, auto&&...) { return table.values.row(own); });
    attributes.values =
        wild.tamed(exec, upload_rows(exec, "shoal::scan::values", values, table.values.columns));
  }
  if (table.parts.labels)
    attributes.labels =
        upload(exec, "shoal::scan::labels", collect_each(table.rows, objects, table.labels));
  if (table.parts.weights)
    weights =
        upload(exec, "shoal::scan::weights", collect_each(table.rows, objects, table.weights));
}

void test_regions(const PreparedSearch& search, const ShuffledSample& sample,
                  const Context& context) {
  RegionResult& result = search.result;
  const auto [objects, metric] = search.named_space();
  const Cells cells(search.exec, objects, metric);
  const Windows windows(search.exec, cells, elliptic_for_tests);
  with_named_fitness(result, sample.attributes, [&]<class F>(F& fitness) {
    if constexpr (!UsesDistance<F>) {
      const Scanner scanner =
          sample_scanner(fitness, search, sample, cells, windows, ScanStatistic::greatest);
      std::vector<double> rewards;
      scanner.scan(scanner.records(), rewards);
      std::vector<double> statistics = best_within(result, cells, windows, rewards);
      Chance chance(
          [&](int first, int count) {
            return scanner.scan_shuffles(result.options.seed, first, count);
          },
          scanner.group(), result.permutations, context, search.control.must_stop);
      std::vector<Region>& regions = result.model.regions;
      for (std::size_t r = 0; r < regions.size(); ++r) {
        if (regions[r].reward <= 0) statistics[r] = -infinity<double>;
        chance.settle(statistics[r]);
      }
      result.shuffles = chance.shuffles();
      for (std::size_t r = 0; r < regions.size(); ++r)
        regions[r].p_value = chance.p_value(statistics[r]);
    }
  });
}

void take_hot_spots(const PreparedSearch& search, const Attributes& attributes,
                    const ShuffledSample* sample, const Context& context) {
  RegionResult& result = search.result;
  const HotspotModel model = result.hotspot_model;
  const std::uint64_t seed = result.options.seed;
  const int sought = model == HotspotModel::bernoulli
                         ? class_number(result.classes, result.class_sought, "--class: ")
                         : 0;
  const auto [objects, metric] = search.named_space();
  const Cells cells(search.exec, objects, metric);
  const Windows windows(search.exec, cells, elliptic_for_hot_spots);
  FitnessData data = climb::data_without_distances(search.exec, objects.coordinates.size,
                                                   objects.shard.ranks(), search.control.weights);
  data.min_size = result.options.min_size.value_or(1);
  Hotspot fitness(model, result.direction.value_or(Direction::high), attributes, sought);
  const Scanner scanner(fitness, data, windows, cells.of_object, cells.size(),
                        ScanStatistic::average);

  if (model == HotspotModel::poisson && fitness.baseline() > 2) {
    context.diagnostics.warn(
        "there are far more cases than population; were the two columns swapped?");
  }

  Hotspot of_sample(model, fitness.direction, sample != nullptr ? sample->attributes : attributes,
                    sought);
  Chance::Shuffles shuffles;
  if (sample != nullptr) {
    shuffles = [seed, shuffled = sample_scanner(of_sample, search, *sample, cells, windows,
                                                ScanStatistic::average)](int first, int count) {
      return shuffled.scan_shuffles(seed, first, count);
    };
  } else {
    shuffles = [&, records = scanner.records()](int first, int count) {
      return scan_dealt_cases(scanner, records, fitness.all, seed, first, count);
    };
  }
  Chance chance(shuffles, scanner.group(), result.permutations, context, search.control.must_stop);
  const HotSpots spots = find_hot_spots(cells, windows, scanner, fitness,
                                        result.permutations == 0 ? nullptr : &chance);

  CleverRun run{.history = {0}, .state = CleverRun::State::converged};
  for (const Region& region : spots.regions) {
    run.representatives.push_back(region.representative);
    run.history[0] += region.reward;
  }
  std::ranges::sort(run.representatives);
  result.model = {.runs = {run}, .regions = spots.regions};
  result.shuffles = chance.shuffles();
  result.baseline = fitness.baseline();
  result.sites = {points_of(search.exec, search.points, result, cells.sites), spots.region_of_cell};
  for (const int cell : cells.of_object)
    result.object_regions.push_back(spots.region_of_cell[cell]);
}

}  // namespace shoal::detail
