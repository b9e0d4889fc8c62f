#include <shoal/version.hpp>

#include "model_options.hpp"
#include "reports.hpp"
#include "summary_json.hpp"

namespace shoal::io {

std::vector<double> coordinates_of(const SavedRegions& saved, std::size_t region) {
  const auto point = std::span(saved.points).subspan(region * saved.dims(), saved.dims());
  if (saved.columns.empty()) return {};
  if (!saved.on_globe()) return saved.scaling.to_input(point);
  return {point[saved.scaling.sphere->latitude], point[saved.scaling.sphere->longitude]};
}

LabelWriter::LabelWriter(OutputFile& out) : csv_(out) {
  csv_.text("row").text("cluster").end_row();
}

void LabelWriter::write(const RowLabels& labels) {
  auto skipped = labels.skipped.begin();
  auto region = labels.regions.begin();
  for (std::int64_t at = 0; at < std::ssize(labels.regions) + std::ssize(labels.skipped); ++at) {
    csv_.integer(++rows_);
    if (skipped != labels.skipped.end() && *skipped == at) {
      csv_.empty();
      ++skipped;
    } else {
      csv_.integer(*region++);
    }
    csv_.end_row();
  }
}

void write_region_table(const SavedRegions& saved, OutputFile& out) {
  CsvWriter csv(out);
  std::vector<std::string> names = {"region", "representative_row", "size", "reward"};
  names.insert(names.end(), saved.statistic_names.begin(), saved.statistic_names.end());
  write_header(csv, names, saved.columns, "representative_");
  for (const int r : saved.ranking()) {
    const Region& region = saved.model.regions[r];
    csv.integer(r).integer(saved.input_rows[r]).integer(region.size).number(region.reward);
    for (std::size_t s = 0; s < region.statistics.size(); ++s) {
      const double value = region.statistics[s];
      if (saved.statistic_names[s] != "class") {
        csv.number(value);
      } else {
        csv.text(saved.class_name(value));
      }
    }
    for (const double value : coordinates_of(saved, r)) csv.number(value);
    csv.end_row();
  }
}

void write_summary(const SavedRegions& saved, const RunReport& report, OutputFile& out) {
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
  options["values"] = titles_of(saved.values);
  options["distances"] = or_null(saved.distances);
  for_each_clever_option(saved,
                         [&](const char* name, auto& option) { options[name] = or_null(option); });
  options["restarts"] = saved.options.run_count();
  const PhaseSeconds& seconds = report.seconds;
  write_with_run(summary, report, options,
                 {{"read", seconds.read}, {"search", seconds.search}, {"total", seconds.total}},
                 out);
}

}  // namespace shoal::io
