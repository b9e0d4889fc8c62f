#include "support/describe.hpp"

#include <algorithm>
#include <numeric>
#include <shoal/cluster_totals.hpp>
#include <shoal/quality.hpp>
#include <sstream>

#include <shoal/io/messages.hpp>
#include "io/results/count_advice.hpp"
#include "io/results/model_options.hpp"
#include "stream/times.hpp"

namespace shoal::cli {
namespace {

std::string percent(double share) { return fixed(100 * share, 1) + '%'; }

std::string largest(std::vector<std::int64_t> weights) {
  constexpr std::size_t most = 8;
  std::ranges::sort(weights, std::greater());
  std::string text;
  for (std::size_t c = 0; c < std::min(most, weights.size()); ++c) {
    text += (c > 0 ? "  " : "") + grouped(weights[c]);
  }
  return text + (weights.size() > most ? "  ..." : "");
}

std::string titles(const std::vector<io::Column>& columns) {
  std::vector<std::string> names;
  for (const io::Column& column : columns) names.push_back(io::column_title(column));
  return printable(listed(names));
}

void add_option(std::ostream& out, std::string name, const auto& value) {
  std::ranges::replace(name, '_', '-');
  out << "  " << name << ' ' << value << '\n';
}

template <class T>
void add_option(std::ostream& out, std::string name, const std::optional<T>& value) {
  if (value) add_option(out, std::move(name), *value);
}

}  // namespace

std::optional<io::Quality> measure_quality(const io::SavedModel& model) {
  const StreamModel& micro = model.micro;
  if (std::reduce(micro.class_counts.begin(), micro.class_counts.end()) == 0) return {};
  const ClusterTotals totals = cluster_totals(micro, model.macro);
  return io::Quality{purity(micro.class_counts, micro.classes),
                     purity(totals.class_counts, micro.classes),
                     adjusted_rand_index(totals.class_counts, micro.classes)};
}

void complete_report(const io::Checkpoint& record, const io::SavedModel& model,
                     const Runtime& runtime, Console& console, io::RunReport& report) {
  report.read_options.label = record.label;
  report.read_options.skip_bad_rows = record.skip_bad_rows;
  if (!record.time.name.empty()) report.max_lateness = record.guard.max_lateness;
  report.scaling_source = record.scaling_source;
  report.skipped_rows = record.skipped_rows + model.micro.counts.rejected;
  report.far_rows = record.far_rows;
  report.quality = measure_quality(model);
  report.classes_overflowed = record.classes_overflowed;
  if (report.classes_overflowed) {
    console.warn("purity and ARI cover only the rows with the first " +
                 counted(std::ssize(model.classes), "distinct label"));
  }
  report.backend = runtime.backend();
  report.threads = runtime.threads();
  report.warnings = console.warnings();
  report.seconds.total = console.seconds();
}

std::string describe_result(const io::SavedModel& model) {
  const StreamCounts& counts = model.micro.counts;
  const ClusterTotals totals = cluster_totals(model.micro, model.macro);
  std::ostringstream out;
  out << counted(counts.points(), "point") << " in "
      << counted(std::ssize(model.micro.id), "micro-cluster") << " and "
      << counted(std::ssize(totals.weight), "cluster") << '\n'
      << "  window    " << span_text(model.coverage.from, model.coverage.to, model.time) << '\n'
      << "  sizes     " << largest(totals.weight) << '\n'
      << "  outliers  "
      << grouped(std::reduce(totals.outlier_weight.begin(), totals.outlier_weight.end())) << '\n';
  if (counts.expired > 0) out << "  expired   " << grouped(counts.expired) << '\n';
  if (const auto rate = counts.absorption_rate()) out << "  absorbed  " << percent(*rate) << '\n';
  if (const auto quality = measure_quality(model)) {
    out << "  purity    " << fixed(quality->purity, 3) << " of micro-clusters, "
        << fixed(quality->cluster_purity, 3) << " of clusters\n"
        << "  ARI       " << fixed(quality->ari, 3) << '\n';
  }
  if (const auto advice = io::count_advice(model.macro.tree)) {
    out << "  note      " << *advice << '\n';
  }
  return out.str();
}

std::string describe_setup(const io::SavedRegions& model) {
  std::ostringstream out;
  out << "made with\n";
  if (!model.columns.empty()) add_option(out, "columns", titles(model.columns));
  if (!model.values.empty()) add_option(out, "values", titles(model.values));
  add_option(out, "normalize", name_of(model.scaling.method));
  io::for_each_clever_option(model,
                             [&](const char* name, auto& value) { add_option(out, name, value); });
  return out.str();
}

std::string describe_setup(const io::SavedModel& model) {
  std::ostringstream out;
  out << "made with\n";
  add_option(out, "columns", titles(model.columns));
  add_option(out, "normalize", name_of(model.scaling.method));
  if (!model.time.name.empty()) add_option(out, "time", printable(model.time.name));
  add_option(out, "metric", model.scaling.metric_name());
  io::for_each_option(model, [&](const char* name, auto& value) { add_option(out, name, value); });
  return out.str();
}

}  // namespace shoal::cli
