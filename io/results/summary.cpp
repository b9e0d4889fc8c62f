#include <cmath>
#include <fstream>
#include <numeric>
#include <shoal/cluster_totals.hpp>
#include <shoal/version.hpp>

#include <shoal/io/count_advice.hpp>
#include <shoal/io/option_names.hpp>
#include "reports.hpp"
#include "summary_json.hpp"

namespace shoal::io {
namespace {

std::int64_t total(const std::vector<std::int64_t>& counts) {
  return std::reduce(counts.begin(), counts.end());
}

Json time_of(const StreamResult& result, double time) {
  if (result.time.dates) return result.time.text(time);
  const bool whole = time == std::floor(time) && std::abs(time) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(time)) : Json(time);
}

Json options_in_force(const StreamResult& result, const RunRecord& run) {
  Json options = input_options(result.columns, result.scaling, run);
  options["ranges"] = or_null(run.files.ranges);
  options["time"] = or_null(result.time.name);
  options["max_lateness"] = or_null(run.max_lateness);
  options["track_every"] = or_null(run.track_every);
  options["horizon"] = or_null(run.horizon);
  options["at"] = run.at ? time_of(result, *run.at) : Json();
  options["metric"] = name_of(result.scaling.metric());
  for_each_option(result, [&](const char* name, auto& option) { options[name] = or_null(option); });
  return options;
}

Json describe_count(const ClusterTree& tree) {
  if (tree.empty()) return {};
  return {{"automatic", tree.automatic},
          {"clear", tree.clear},
          {"alternative", or_null(tree.alternative)},
          {"advice", or_null(count_advice(tree))}};
}

void add_quality(const StreamResult& result, const RunRecord& run, Json& summary) {
  const auto measure = [&](double Quality::*which) {
    return run.quality ? Json(*run.quality.*which) : Json();
  };
  summary["purity"] = measure(&Quality::purity);
  summary["cluster_purity"] = measure(&Quality::cluster_purity);
  summary["ari"] = measure(&Quality::ari);
  summary["labelled_points"] = total(result.micro.class_counts);
  summary["classes"] = result.classes;
  summary["classes_overflowed"] = run.classes_overflowed;
}

}  // namespace

void write_summary(const StreamResult& result, OutputFile& out) {
  const RunRecord& run = result.run;
  const StreamCounts& counts = result.micro.counts;
  const PhaseSeconds& seconds = run.seconds;
  Json summary = {{version_key, version},
                  {"points", counts.points()},
                  {"skipped_rows", run.skipped_rows},
                  {"micro_clusters", result.micro.size()},
                  {"clusters", result.macro.centres.size()},
                  {"count", describe_count(result.macro.tree)},
                  {"outlier_points", cluster_totals(result.micro, result.macro).outlier_rows},
                  {"expired_points", counts.expired},
                  {"absorption_rate", or_null(counts.absorption_rate())},
                  {"cutoff", result.macro.cutoff},
                  {"window",
                   {{"from", time_of(result, result.coverage.from)},
                    {"to", time_of(result, result.coverage.to)},
                    {"points", total(result.micro.count)},
                    {"missing_points", result.coverage.missing_points}}},
                  {"scaling_source", or_null(std::string(name_of(run.scaling_source)))},
                  {"far_rows", run.far_rows},
                  {"weight", std::reduce(result.micro.weight.begin(), result.micro.weight.end())},
                  {"recent", result.recent ? Json{{"points", result.recent->rows},
                                                  {"clusters", result.recent->clusters}}
                                           : Json()}};
  if (run.track_every)
    summary.update({{"periods", result.history.periods}, {"events", result.history.event_count}});
  if (!run.label.empty()) add_quality(result, run, summary);
  write_with_run(summary, run, options_in_force(result, run),
                 {{"read", seconds.read},
                  {"online", seconds.online},
                  {"checkpoints", seconds.checkpoints},
                  {"macro", seconds.macro},
                  {"total", seconds.total}},
                 out);
}

bool is_summary(const std::string& path) {
  return Json::parse(std::ifstream(path), nullptr, false).contains(version_key);
}

}  // namespace shoal::io
