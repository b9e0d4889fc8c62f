#include "page.hpp"
#include "results/reports.hpp"

namespace shoal::io {
namespace {

constexpr std::size_t most_statistics = 12;
constexpr std::size_t most_runs = 32;
constexpr std::int64_t most_iterations = 256;

Json region_json(const RegionResult& result, int number) {
  const Region& region = result.model.regions[number];
  Json statistics = first_of(region.statistics, most_statistics, std::identity());
  for (std::size_t s = 0; s < statistics.size(); ++s) {
    if (const auto name = result.class_name(region, s)) statistics[s] = short_name(*name);
  }
  return {{"region", number},
          {"row", result.input_rows[number]},
          {"size", region.size},
          {"reward", region.reward},
          {"statistics", statistics},
          {"p_value", result.shuffles > 0 ? Json(*region.p_value) : Json()},
          {"stands_out", region.stands_out()},
          {"centroid", first_of(centroid_of(result, number), most_table_columns, std::identity())}};
}

/// Returns the data of the map. Its plane holds the sampled objects, the centroids of the listed
/// regions, and the sites if the page is to draw borders.
Json map_json(const RegionResult& result, std::span<const int> listed, const ObjectSample& sample) {
  if (result.columns.empty()) return {};
  std::vector<double> rows = sample.coordinates;
  for (const int r : listed) std::ranges::copy(centroid_of(result, r), std::back_inserter(rows));
  const bool has_borders =
      result.columns.size() <= 2 && listed.size() == result.model.regions.size();
  const std::vector<int> sites = has_borders ? result.sites.regions : std::vector<int>();
  for (std::size_t s = 0; s < sites.size(); ++s)
    std::ranges::copy(coordinates_of(result, result.sites.points, s), std::back_inserter(rows));
  const std::vector<double> weights(rows.size() / result.columns.size(), 1);
  return {{"regions", sample.regions},
          {"sites", sites},
          {"plane", plane_json(lay_out(rows, weights, result.scaling))}};
}

/// Returns the fitness curve of each run, the best run first. A long curve is thinned out, least at
/// its start, where a climb is steepest.
Json runs_json(const CleverModel& model) {
  std::vector<int> runs = {model.best_run};
  for (int r = 0; r < std::ssize(model.runs); ++r) {
    if (r != model.best_run && model.runs[r].started()) runs.push_back(r);
  }
  return first_of(runs, most_runs, [&](int r) {
    const CleverRun& run = model.runs[r];
    const std::int64_t last = run.iterations();
    Json points = Json::array();
    for (std::int64_t k = 0, i = 0; i <= last; ++k) {
      points.push_back({i, run.history[i]});
      if (i == last) break;
      i = std::clamp(last * (k + 1) * (k + 1) / (most_iterations * most_iterations), i + 1, last);
    }
    return points;
  });
}

}  // namespace

void write_report(const RegionResult& result, OutputFile& out) {
  const RunRecord& record = result.run;
  const CleverModel& model = result.model;
  std::vector<int> listed = result.ranking();
  listed.resize(std::min(listed.size(), most_table_rows));
  Json data = {
      {"method", "clever"},
      {"points", result.objects()},
      {"fitness_name", name_of(result.fitness)},
      {"fitness", model.fitness()},
      {"aim", result.aim()},
      {"verdict", result.verdict()},
      {"metric", name_of(result.metric)},
      {"iterations", model.iterations()},
      {"ending", result.ending()},
      {"region_count", model.regions.size()},
      {"run_count", model.runs.size()},
      {"statistics", first_of(result.statistic_names, most_statistics, short_name)},
      {"statistic_count", result.statistic_names.size()},
      {"regions", first_of(listed, listed.size(), [&](int r) { return region_json(result, r); })},
      {"map", map_json(result, listed, result.sample)},
      {"runs", runs_json(model)}};
  write_page(data, result.columns, record, out);
}

}  // namespace shoal::io
