#include <shoal/version.hpp>

#include <shoal/io/option_names.hpp>
#include "reports.hpp"
#include "summary_json.hpp"

namespace shoal::io {

std::vector<double> coordinates_of(const RegionResult& result, std::span<const double> points,
                                   std::size_t index) {
  const auto point = points.subspan(index * result.dims(), result.dims());
  if (result.columns.empty()) return {};
  if (!result.on_globe()) return result.scaling.to_input(point);
  return {point[result.scaling.sphere->latitude], point[result.scaling.sphere->longitude]};
}

std::vector<double> centroid_of(const RegionResult& result, std::size_t region) {
  if (result.centroids.empty()) return {};
  const auto centroid =
      std::span(result.centroids).subspan(region * result.columns.size(), result.columns.size());
  return {centroid.begin(), centroid.end()};
}

RegionTable region_table(const RegionResult& result) {
  RegionTable table{{"region", "representative_row", "size", "reward"}};
  std::vector<std::string>& names = table.names;
  const auto add_name = [&](std::string name, const std::string& prefix) {
    while (std::ranges::count(names, name) > 0) name.insert(0, prefix);
    names.push_back(name);
  };
  if (result.is_weighted) names.emplace_back("weight");
  for (const std::string& name : result.statistic_names) add_name(name, "region_");
  for (const Column& column : result.columns) add_name(column_title(column), "representative_");
  if (result.shuffles > 0) add_name("p_value", "region_");
  for (std::size_t k = 0; k < centroid_of(result, 0).size(); ++k)
    add_name("centroid_" + column_title(result.columns[k]), "region_");
  for (int r = 0; r < std::ssize(result.model.regions); ++r) {
    const Region& region = result.model.regions[r];
    auto& cells = table.rows.emplace_back(std::vector<RegionTable::Cell>{
        std::int64_t{r}, result.input_rows[r], region.size, region.reward});
    if (result.is_weighted) cells.emplace_back(region.weight);
    for (std::size_t s = 0; s < region.statistics.size(); ++s) {
      const auto name = result.class_name(region, s);
      name ? cells.emplace_back(*name) : cells.emplace_back(region.statistics[s]);
    }
    for (const double value : coordinates_of(result, result.points, r)) cells.emplace_back(value);
    if (result.shuffles > 0) cells.emplace_back(*region.p_value);
    for (const double value : centroid_of(result, r)) cells.emplace_back(value);
  }
  return table;
}

void write_region_table(const RegionResult& result, OutputFile& out) {
  const RegionTable table = region_table(result);
  CsvWriter csv(out);
  write_header(csv, table.names, {}, "");
  for (const std::vector<RegionTable::Cell>& cells : table.rows) {
    for (const RegionTable::Cell& cell : cells) {
      if (const auto* const number = std::get_if<double>(&cell)) {
        std::isfinite(*number) ? csv.number(*number) : csv.empty();
      } else if (const auto* const text = std::get_if<std::string>(&cell)) {
        csv.text(*text);
      } else {
        csv.integer(std::get<std::int64_t>(cell));
      }
    }
    csv.end_row();
  }
}

void write_summary(const RegionResult& result, OutputFile& out) {
  const RunRecord& record = result.run;
  const CleverModel& model = result.model;
  Json runs = Json::array();
  for (const CleverRun& run : model.runs) {
    if (!run.started()) continue;
    runs.push_back({{"fitness", run.fitness()},
                    {"regions", run.representatives.size()},
                    {"iterations", run.iterations()},
                    {"neighbours", run.neighbours},
                    {"dropped", run.state == CleverRun::State::dropped}});
  }
  Json summary = {{version_key, version},
                  {"points", result.objects()},
                  {"skipped_rows", record.skipped_rows},
                  {"fitness", model.fitness()},
                  {"regions", model.regions.size()},
                  {"iterations", model.iterations()},
                  {"neighbours", model.neighbours()},
                  {"ending", result.ending()},
                  {"best_run", model.best_run},
                  {"runs", runs}};
  summary["shuffles"] = result.shuffles;
  summary["significant_regions"] =
      result.shuffles > 0 ? Json(std::ranges::count_if(model.regions, &Region::stands_out))
                          : Json();
  if (record.quality)
    summary.update({{"purity", record.quality->purity}, {"ari", record.quality->ari}});

  Json options = input_options(result.columns, result.scaling, record);
  options["values"] = column_titles(result.values);
  options["distances"] = or_null(result.request.distances);
  for_each_clever_option(result,
                         [&](const char* name, auto& option) { options[name] = or_null(option); });
  options["restarts"] = result.options.run_count();
  options["evolve"] = result.options.evolve;
  options["reward"] = or_null(result.expression);
  options["class"] = or_null(result.class_sought);
  options["direction"] = result.fitness == FitnessKind::hotspot
                             ? Json(name_of(result.direction.value_or(Direction::high)))
                             : Json();
  const PhaseSeconds& seconds = record.seconds;
  write_with_run(summary, record, options,
                 {{"read", seconds.read}, {"search", seconds.search}, {"total", seconds.total}},
                 out);
}

}  // namespace shoal::io
