// Decides whether columns differ in their units, and puts what a scaling does into words.

#include <algorithm>
#include <cmath>
#include <shoal/spread.hpp>
#include <shoal/text.hpp>
#include <sstream>

namespace shoal {
namespace {

/// Tells whether the names leave it likely that all columns share a unit, as the axes of a map do,
/// or columns that are only numbered.
bool may_share_unit(const std::vector<Column>& columns) {
  const auto stem = [](const Column& column) {
    std::string name = folded(column.name);
    std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
    for (const char* axis : {"x", "y", "z", "easting", "northing", "lat", "lon", "long", "lng",
                             "latitude", "longitude"}) {
      if (name == axis) return std::string();
    }
    return name;
  };
  return std::ranges::all_of(
      columns, [&](const Column& column) { return stem(column) == stem(columns[0]); });
}

bool is_place(int k, std::int64_t columns, std::optional<Sphere> sphere) {
  return sphere && (k == sphere->latitude || k == sphere->longitude || k == columns);
}

/// Returns the deviations of the columns that show a unit, in rising order.
std::vector<double> telling_deviations(std::span<const ColumnSpread> spreads,
                                       const std::vector<Column>& columns,
                                       std::optional<Sphere> sphere) {
  std::vector<double> deviations;
  for (int k = 0; k < std::ssize(spreads); ++k) {
    const double deviation = spreads[k].tame.deviation();
    if (deviation > 0 && !spreads[k].is_sparse && !is_place(k, std::ssize(columns), sphere)) {
      deviations.push_back(deviation);
    }
  }
  std::ranges::sort(deviations);
  return deviations;
}

bool differ_in_units(std::span<const ColumnSpread> spreads, const std::vector<double>& deviations,
                     const std::vector<Column>& columns) {
  if (deviations.empty()) return false;
  // Among many columns of one unit, such as pixels, some hardly vary.
  constexpr std::size_t few_columns = 16;
  const double narrow = deviations[deviations.size() <= few_columns ? 0 : deviations.size() / 2];
  const double wide = (may_share_unit(columns) ? 50 : 10) * narrow;
  return std::ranges::any_of(spreads, [&](const ColumnSpread& spread) {
    return !spread.is_sparse && spread.grain >= wide;
  });
}

}  // namespace

Scaling fit_scaling(Normalization method, std::span<const ColumnSpread> spreads,
                    const std::vector<Column>& columns, std::optional<Sphere> sphere) {
  const bool is_robust = method == Normalization::automatic || method == Normalization::robust;
  std::vector<Moments> moments;
  for (const ColumnSpread& spread : spreads)
    moments.push_back(is_robust ? spread.tame : spread.all);
  if (!is_robust) return Scaling::fit(method, moments, sphere);

  const std::vector<double> deviations = telling_deviations(spreads, columns, sphere);
  const bool scales =
      method == Normalization::robust ||
      (sphere ? !deviations.empty() : differ_in_units(spreads, deviations, columns));
  Scaling scaling =
      Scaling::fit(scales ? Normalization::robust : Normalization::none, moments, sphere);
  constexpr double far_deviations = 30;
  const double usual = deviations.empty() ? 0 : deviations[deviations.size() / 2];
  for (std::size_t k = 0; k < moments.size(); ++k) {
    // A column that is constant so far has shown no unit, so any other value of it is far.
    const double own = moments[k].deviation();
    const double reach = far_deviations * (scales || own == 0 ? own : std::max(own, usual));
    scaling.low[k] = std::min(moments[k].mean - reach, moments[k].min);
    scaling.high[k] = std::max(moments[k].mean + reach, moments[k].max);
    // A wild value must stay within max_coordinate when it is scaled.
    const double width = spreads[k].all.max - spreads[k].all.min;
    if (scales) scaling.scale[k] = std::max(scaling.scale[k], width * 1e-90);
  }
  return scaling;
}

std::string why_scaled(const Scaling& scaling, const std::vector<Column>& columns) {
  const std::string done = "scaled each column by its spread, since ";
  const std::string choice = "; --normalize none keeps the units";
  if (scaling.sphere) return done + "places and other numbers share no unit" + choice;
  std::vector<int> varying;
  for (int k = 0; k < scaling.dims(); ++k) {
    if (scaling.low[k] < scaling.high[k]) varying.push_back(k);
  }
  if (varying.size() < 2) return done + "their spreads differ" + choice;
  const auto [narrow, wide] =
      std::ranges::minmax(varying, {}, [&](int k) { return scaling.scale[k]; });
  const double ratio = scaling.scale[wide] / scaling.scale[narrow];
  return done + printable(column_title(columns[wide])) + " spreads " +
         (ratio < 1e15 ? grouped(std::llround(ratio)) : "over 1e15") + " times as widely as " +
         printable(column_title(columns[narrow])) + choice;
}

std::optional<FlatteningValue> flattening_value(std::span<const ColumnSpread> spreads,
                                                const Scaling& scaling) {
  const bool minmax = scaling.method == Normalization::minmax;
  if (!minmax && scaling.method != Normalization::zscore) return {};
  std::optional<FlatteningValue> worst;
  double greatest_ratio = 4;
  for (int k = 0; k < scaling.columns(); ++k) {
    const auto& [all, tame, is_sparse, grain] = spreads[k];
    if (is_place(k, scaling.columns(), scaling.sphere) || is_sparse || tame.m2 == 0) continue;
    const double value = all.max - all.mean > all.mean - all.min ? all.max : all.min;
    // If the tame values are only a sample, the others may be a cluster that it has missed.
    const bool is_lone = 100 * (value - all.mean) * (value - all.mean) >= all.m2;
    const double ratio =
        minmax ? (all.max - all.min) / (tame.max - tame.min) : all.deviation() / tame.deviation();
    if (ratio <= greatest_ratio || (tame.count <= spread_sample_rows && !is_lone)) continue;
    greatest_ratio = ratio;
    worst = {k, value};
  }
  return worst;
}

std::string FlatteningValue::warning(const std::string& row, const std::vector<Column>& columns,
                                     Normalization method) const {
  std::ostringstream text;
  text << row << " has " << value << " in " << printable(column_title(columns[column]))
       << ", which flattens the other rows under --normalize " << name_of(method)
       << "; --normalize robust is not swayed by it";
  return text.str();
}

}  // namespace shoal
