#include "console/describe.hpp"

#include <algorithm>
#include <numeric>
#include <shoal/cluster_totals.hpp>
#include <shoal/io/count_advice.hpp>
#include <shoal/io/option_names.hpp>
#include <shoal/quality.hpp>
#include <sstream>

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

std::string describe_result(const StreamResult& model) {
  const StreamCounts& counts = model.micro.counts;
  const ClusterTotals totals = cluster_totals(model.micro, model.macro);
  std::ostringstream out;
  out << counted(counts.points(), "point") << " in "
      << counted(std::ssize(model.micro.id), "micro-cluster") << " and "
      << counted(std::ssize(totals.weight), "cluster") << '\n'
      << "  window    " << model.time.span_text(model.coverage.from, model.coverage.to) << '\n'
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

std::string describe_setup(const RegionResult& model) {
  std::ostringstream out;
  out << "made with\n";
  if (!model.columns.empty()) add_option(out, "columns", titles(model.columns));
  if (!model.values.empty()) add_option(out, "values", titles(model.values));
  add_option(out, "normalize", name_of(model.scaling.method));
  io::for_each_clever_option(model,
                             [&](const char* name, auto& value) { add_option(out, name, value); });
  return out.str();
}

std::string describe_setup(const StreamResult& model) {
  std::ostringstream out;
  out << "made with\n";
  add_option(out, "columns", titles(model.columns));
  add_option(out, "normalize", name_of(model.scaling.method));
  if (!model.time.name.empty()) add_option(out, "time", printable(model.time.name));
  add_option(out, "metric", name_of(model.scaling.metric()));
  io::for_each_option(model, [&](const char* name, auto& value) { add_option(out, name, value); });
  return out.str();
}

}  // namespace shoal::cli
