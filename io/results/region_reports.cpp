#include <shoal/version.hpp>

#include <shoal/io/option_names.hpp>
#include "reports.hpp"
#include "summary_json.hpp"

namespace shoal::io {

std::vector<double> coordinates_of(const RegionResult& result, std::size_t region) {
  const auto point = std::span(result.points).subspan(region * result.dims(), result.dims());
  if (result.columns.empty()) return {};
  if (!result.on_globe()) return result.scaling.to_input(point);
  return {point[result.scaling.sphere->latitude], point[result.scaling.sphere->longitude]};
}

void write_region_table(const RegionResult& result, OutputFile& out) {
  CsvWriter csv(out);
  std::vector<std::string> names = {"region", "representative_row", "size", "reward"};
  if (result.is_weighted) names.emplace_back("weight");
  names.insert(names.end(), result.statistic_names.begin(), result.statistic_names.end());
  write_header(csv, names, result.columns, "representative_");
  for (const int r : result.ranking()) {
    const Region& region = result.model.regions[r];
    csv.integer(r).integer(result.input_rows[r]).integer(region.size).number(region.reward);
    if (result.is_weighted) csv.number(region.weight);
    for (std::size_t s = 0; s < region.statistics.size(); ++s) {
      const auto name = result.class_name(region, s);
      name ? csv.text(*name) : csv.number(region.statistics[s]);
    }
    for (const double value : coordinates_of(result, r)) csv.number(value);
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
  if (record.quality)
    summary.update({{"purity", record.quality->purity}, {"ari", record.quality->ari}});

  Json options = input_options(result.columns, result.scaling, record);
  options["values"] = column_titles(result.values);
  options["distances"] = or_null(result.request.distances);
  for_each_clever_option(result,
                         [&](const char* name, auto& option) { options[name] = or_null(option); });
  options["restarts"] = result.options.run_count();
  const PhaseSeconds& seconds = record.seconds;
  write_with_run(summary, record, options,
                 {{"read", seconds.read}, {"search", seconds.search}, {"total", seconds.total}},
                 out);
}

}  // namespace shoal::io
