#include <shoal/version.hpp>

#include <shoal/io/option_names.hpp>
#include "reports.hpp"
#include "summary_json.hpp"

namespace shoal::io {

std::vector<double> coordinates_of(const RegionResult& saved, std::size_t region) {
  const auto point = std::span(saved.points).subspan(region * saved.dims(), saved.dims());
  if (saved.columns.empty()) return {};
  if (!saved.on_globe()) return saved.scaling.to_input(point);
  return {point[saved.scaling.sphere->latitude], point[saved.scaling.sphere->longitude]};
}

void write_region_table(const RegionResult& saved, OutputFile& out) {
  CsvWriter csv(out);
  std::vector<std::string> names = {"region", "representative_row", "size", "reward"};
  names.insert(names.end(), saved.statistic_names.begin(), saved.statistic_names.end());
  write_header(csv, names, saved.columns, "representative_");
  for (const int r : saved.ranking()) {
    const Region& region = saved.model.regions[r];
    csv.integer(r).integer(saved.input_rows[r]).integer(region.size).number(region.reward);
    for (std::size_t s = 0; s < region.statistics.size(); ++s) {
      const auto name = saved.class_name(region, s);
      name ? csv.text(*name) : csv.number(region.statistics[s]);
    }
    for (const double value : coordinates_of(saved, r)) csv.number(value);
    csv.end_row();
  }
}

void write_summary(const RegionResult& saved, OutputFile& out) {
  const RunRecord& report = saved.run;
  const CleverModel& model = saved.model;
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
                  {"points", saved.objects()},
                  {"skipped_rows", report.skipped_rows},
                  {"fitness", model.fitness()},
                  {"regions", model.regions.size()},
                  {"iterations", model.iterations()},
                  {"neighbours", model.neighbours()},
                  {"ending", saved.ending()},
                  {"best_run", model.best_run},
                  {"runs", runs}};
  if (report.quality)
    summary.update({{"purity", report.quality->purity}, {"ari", report.quality->ari}});

  Json options = input_options(saved.columns, saved.scaling, report);
  options["values"] = column_titles(saved.values);
  options["distances"] = or_null(saved.request.distances);
  for_each_clever_option(saved,
                         [&](const char* name, auto& option) { options[name] = or_null(option); });
  options["restarts"] = saved.options.run_count();
  const PhaseSeconds& seconds = report.seconds;
  write_with_run(summary, report, options,
                 {{"read", seconds.read}, {"search", seconds.search}, {"total", seconds.total}},
                 out);
}

}  // namespace shoal::io
