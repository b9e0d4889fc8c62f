#include "console/describe.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <shoal/cluster_totals.hpp>
#include <shoal/io/count_advice.hpp>
#include <shoal/io/option_names.hpp>
#include <shoal/quality.hpp>
#include <sstream>

namespace shoal::cli {
namespace {

std::string percent(double share) { return fixed(100 * share, 1) + '%'; }

std::string weight_text(double weight) {
  if (weight >= 100 && weight < 1e15) return grouped(std::llround(weight));
  std::ostringstream text;
  text << std::setprecision(3) << weight;
  return text.str();
}

std::string largest(std::vector<double> weights) {
  constexpr std::size_t most = 8;
  std::ranges::sort(weights, std::greater());
  std::string text;
  for (std::size_t c = 0; c < std::min(most, weights.size()); ++c) {
    text += (c > 0 ? "  " : "") + weight_text(weights[c]);
  }
  return text + (weights.size() > most ? "  ..." : "");
}

std::string titles(const std::vector<Column>& columns) {
  return printable(listed(column_titles(columns)));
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

std::string describe_result(const StreamResult& result) {
  const StreamCounts& counts = result.micro.counts;
  const ClusterTotals totals = cluster_totals(result.micro, result.macro);
  std::ostringstream out;
  out << counted(counts.points(), "point") << " in "
      << counted(std::ssize(result.micro.id), "micro-cluster") << " and "
      << counted(std::ssize(totals.weight), "cluster") << '\n'
      << "  window    " << result.time.span_text(result.coverage.from, result.coverage.to) << '\n'
      << (result.is_weighted() ? "  weights   " : "  sizes     ") << largest(totals.weight) << '\n'
      << "  outliers  " << grouped(totals.outlier_rows) << '\n';
  if (counts.expired > 0) out << "  expired   " << grouped(counts.expired) << '\n';
  if (const auto rate = counts.absorption_rate()) out << "  absorbed  " << percent(*rate) << '\n';
  if (result.run.track_every) {
    out << "  tracked   " << counted(result.history.event_count, "event") << " in "
        << counted(result.history.periods, "period") << " of the whole stream\n";
  }
  if (const auto quality = measure_quality(result)) {
    out << "  purity    " << fixed(quality->purity, 3) << " of micro-clusters, "
        << fixed(quality->cluster_purity, 3) << " of clusters\n"
        << "  ARI       " << fixed(quality->ari, 3) << '\n';
  }
  if (const auto advice = io::count_advice(result.macro.tree)) {
    out << "  note      " << *advice << '\n';
  }
  if (const auto advice = io::change_advice(result)) out << "  note      " << *advice << '\n';
  return out.str();
}

std::string describe_setup(const RegionResult& result) {
  std::ostringstream out;
  out << "made with\n";
  if (!result.columns.empty()) add_option(out, "columns", titles(result.columns));
  if (!result.values.empty()) add_option(out, "values", titles(result.values));
  add_option(out, "normalize", name_of(result.scaling.method));
  io::for_each_clever_option(result,
                             [&](const char* name, auto& value) { add_option(out, name, value); });
  return out.str();
}

std::string describe_setup(const StreamResult& result) {
  std::ostringstream out;
  out << "made with\n";
  add_option(out, "columns", titles(result.columns));
  add_option(out, "normalize", name_of(result.scaling.method));
  if (!result.time.name.empty()) add_option(out, "time", printable(result.time.name));
  add_option(out, "metric", name_of(result.scaling.metric()));
  io::for_each_option(result, [&](const char* name, auto& value) { add_option(out, name, value); });
  return out.str();
}

}  // namespace shoal::cli
