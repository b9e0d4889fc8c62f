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

Json time_of(const StreamResult& model, double time) {
  if (model.time.dates) return model.time.text(time);
  const bool whole = time == std::floor(time) && std::abs(time) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(time)) : Json(time);
}

Json options_in_force(const StreamResult& model, const RunRecord& report) {
  Json options = input_options(model.columns, model.scaling, report);
  options["ranges"] = or_null(report.files.ranges);
  options["time"] = or_null(model.time.name);
  options["max_lateness"] = or_null(report.max_lateness);
  options["horizon"] = or_null(report.horizon);
  options["at"] = report.at ? time_of(model, *report.at) : Json();
  options["metric"] = name_of(model.scaling.metric());
  for_each_option(model, [&](const char* name, auto& option) { options[name] = or_null(option); });
  return options;
}

Json describe_count(const ClusterTree& tree) {
  if (tree.empty()) return {};
  return {{"automatic", tree.automatic},
          {"clear", tree.clear},
          {"alternative", or_null(tree.alternative)},
          {"advice", or_null(count_advice(tree))}};
}

void add_quality(const StreamResult& model, const RunRecord& report, Json& summary) {
  const auto measure = [&](double Quality::*which) {
    return report.quality ? Json(*report.quality.*which) : Json();
  };
  summary["purity"] = measure(&Quality::purity);
  summary["cluster_purity"] = measure(&Quality::cluster_purity);
  summary["ari"] = measure(&Quality::ari);
  summary["labelled_points"] = total(model.micro.class_counts);
  summary["classes"] = model.classes;
  summary["classes_overflowed"] = report.classes_overflowed;
}

}  // namespace

void write_summary(const StreamResult& model, OutputFile& out) {
  const RunRecord& report = model.run;
  const StreamCounts& counts = model.micro.counts;
  const PhaseSeconds& seconds = report.seconds;
  Json summary = {
      {version_key, version},
      {"points", counts.points()},
      {"skipped_rows", report.skipped_rows},
      {"micro_clusters", model.micro.size()},
      {"clusters", model.macro.centres.size()},
      {"count", describe_count(model.macro.tree)},
      {"outlier_points", total(cluster_totals(model.micro, model.macro).outlier_weight)},
      {"expired_points", counts.expired},
      {"absorption_rate", or_null(counts.absorption_rate())},
      {"cutoff", model.macro.cutoff},
      {"window",
       {{"from", time_of(model, model.coverage.from)},
        {"to", time_of(model, model.coverage.to)},
        {"points", total(model.micro.weight)},
        {"missing_points", model.coverage.missing_points}}},
      {"scaling_source", or_null(std::string(name_of(report.scaling_source)))},
      {"far_rows", report.far_rows}};
  if (!report.label.empty()) add_quality(model, report, summary);
  write_with_run(summary, report, options_in_force(model, report),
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
