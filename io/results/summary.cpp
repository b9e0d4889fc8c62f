#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <shoal/cluster_totals.hpp>
#include <shoal/version.hpp>

#include "model_options.hpp"
#include "reports.hpp"

namespace shoal::io {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* version_key = "shoal_version";

template <class T>
Json or_null(const T& value) {
  return value;
}
template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

std::int64_t total(const std::vector<std::int64_t>& counts) {
  return std::reduce(counts.begin(), counts.end());
}

Json options_in_force(const SavedModel& model, const RunReport& report) {
  const ReadOptions& read = report.read_options;
  Json options = {{"inputs", report.inputs},
                  {"columns", Json::array()},
                  {"label", or_null(read.label)},
                  {"skip_bad_rows", read.skip_bad_rows},
                  {"delimiter", or_null(read.delimiter)},
                  {"decimal", or_null(read.decimal)},
                  {"header", or_null(read.header)},
                  {"skip_lines", or_null(read.skip_lines)},
                  {"normalize", name_of(model.scaling.method)},
                  {"ranges", or_null(report.ranges_file)},
                  {"metric", model.scaling.metric_name()}};
  for (const Column& column : model.columns) options["columns"].push_back(column_title(column));
  for_each_option(model, [&](const char* name, auto& option) { options[name] = or_null(option); });
  return options;
}

void add_quality(const SavedModel& model, const RunReport& report, Json& summary) {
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

void write_summary(const SavedModel& model, const RunReport& report, OutputFile& out) {
  const StreamCounts& counts = model.micro.counts;
  const PhaseSeconds& seconds = report.seconds;
  Json summary = {
      {version_key, version},
      {"points", counts.points()},
      {"skipped_rows", report.skipped_rows},
      {"micro_clusters", model.micro.size()},
      {"clusters", model.macro.centres.size()},
      {"outlier_points", total(cluster_totals(model.micro, model.macro).outlier_weight)},
      {"expired_points", counts.expired},
      {"absorption_rate", or_null(counts.absorption_rate())},
      {"cutoff", model.macro.cutoff},
      {"window",
       {{"from", 0},
        {"to", counts.rows},
        {"points", total(model.micro.weight)},
        {"missing_points", counts.expired}}},
      {"scaling_source", or_null(report.scaling_source)},
      {"far_rows", report.far_rows}};
  if (!report.read_options.label.empty()) add_quality(model, report, summary);
  summary.update({{"warnings", report.warnings},
                  {"backend", report.backend},
                  {"threads", report.threads},
                  {"ranks", report.ranks},
                  {"options", options_in_force(model, report)},
                  {"seconds",
                   {{"read", seconds.read},
                    {"online", seconds.online},
                    {"macro", seconds.macro},
                    {"total", seconds.total}}}});
  // JSON is UTF-8, and names from the input need not be.
  out.write(summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

bool is_summary(const std::string& path) {
  return Json::parse(std::ifstream(path), nullptr, false).contains(version_key);
}

}  // namespace shoal::io
