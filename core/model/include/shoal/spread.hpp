#pragma once

// How widely the values of each coordinate spread, with and without the wild ones, and what follows
// from that for the scaling.

#include <shoal/scaling.hpp>
#include <shoal/stream_model.hpp>

namespace shoal {

/// A spread is judged from about this many rows.
inline constexpr std::int64_t spread_sample_rows = 2048;

struct ColumnSpread {
  Moments all;
  /// These leave out the wild values. They are those among the lowest or the highest twentieth that
  /// lie beyond a gap of three times the range of the others.
  Moments tame;
  /// Whether nine values in ten are equal, so that the spread says nothing about the unit.
  bool is_sparse = false;
  /// The deviation of the tame values within the groups that wide gaps part them into. Clusters
  /// that lie far apart along one coordinate do not show that it has a unit of its own.
  double grain = 0;
};

/// Returns the positions of an even sample of `rows` rows, in rising order.
[[nodiscard]] std::vector<std::int64_t> spread_sample(std::int64_t rows);

/// Returns the positions of `size` rows, in rising order, among which each occurs in proportion to
/// its weight. It is empty if no weight is above 0.
[[nodiscard]] std::vector<std::int64_t> weighted_sample(std::span<const double> weights,
                                                        std::int64_t size);

/// Measures each coordinate of row-major points.
[[nodiscard]] std::vector<ColumnSpread> spreads_of(std::span<const double> points, int dims);
/// Measures the rows that micro-clusters sum up. The spreads are those before `scaling`.
[[nodiscard]] std::vector<ColumnSpread> spreads_of(const StreamModel& micro,
                                                   const Scaling& scaling);

/// Fits a scaling of any method. `automatic` gives a robust one if the columns plainly differ in
/// their units, and otherwise none.
[[nodiscard]] Scaling fit_scaling(Normalization method, std::span<const ColumnSpread> spreads,
                                  const std::vector<Column>& columns, std::optional<Sphere> sphere);

/// Returns the note that says why `automatic` came to this robust scaling.
[[nodiscard]] std::string why_scaled(const Scaling& scaling, const std::vector<Column>& columns);

/// A wild value that sets the scale of its column, so that the others are pressed together.
struct FlatteningValue {
  int column = 0;
  double value = 0;

  /// `row` names the row that holds the value.
  [[nodiscard]] std::string warning(const std::string& row, const std::vector<Column>& columns,
                                    Normalization method) const;
};

/// Returns the worst such value under minmax or zscore, if there is one.
[[nodiscard]] std::optional<FlatteningValue> flattening_value(std::span<const ColumnSpread> spreads,
                                                              const Scaling& scaling);

}  // namespace shoal
