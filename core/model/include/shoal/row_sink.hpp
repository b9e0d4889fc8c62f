#pragma once

#include <functional>
#include <shoal/labels.hpp>
#include <shoal/row_rules.hpp>
#include <shoal/stream_setup.hpp>
#include <span>

namespace shoal {

/// Consecutive rows on the host that have passed the rules of row_rules.hpp.
struct FilteredRows {
  std::span<const double>
      values;  ///< row-major, in the input's units, each with its weight last if it has one
  std::span<const int> labels;    ///< one for each row, or none
  std::span<const double> times;  ///< one for each row, or none
};

/// A StreamClusterer as a source of rows sees it. The sources in io/ know nothing of Kokkos, and
/// the clusterer knows nothing of files, so they meet here. With several ranks, all make each call
/// together except measure().
class RowSink {
 public:
  /// It is called for each buffer, with the number of rows before it, the id of the micro-cluster
  /// that took each row, and 1 for each row that was absorbed.
  using Observer = std::function<void(std::int64_t first_row, std::span<const std::int64_t> ids,
                                      std::span<const std::uint8_t> absorbed)>;

  virtual ~RowSink() = default;

  /// Throws InvalidArgument unless the sink is as that setup makes it, and has taken no row since.
  virtual void require_setup(const StreamSetup& setup) const = 0;

  /// Returns the rules by which the source must check each row.
  [[nodiscard]] virtual RowRules rules() const = 0;

  /// Tells whether minmax or zscore is still to be fitted. A source that can be read twice then
  /// gives all rows to measure() first. Otherwise the sink holds the first rows back, and fits it
  /// to those.
  [[nodiscard]] virtual bool needs_scaling() const = 0;
  /// The rows have that many columns, since those of a table of ranges have no weight.
  virtual void measure(std::span<const double> values, int columns) = 0;
  /// Fits the scaling to the rows that were measured or held so far.
  virtual void fit_scaling(ScalingSource source) = 0;

  /// Takes this rank's part of the next rows, which may be empty.
  virtual void take(const FilteredRows& rows) = 0;
  /// Takes them as StreamClusterer::watch() does, and returns the labels of all ranks' rows.
  [[nodiscard]] virtual Labels watch(const FilteredRows& rows) = 0;
  /// Clusters the rows of a part-filled buffer now.
  virtual void flush() = 0;
  /// Has the sink show where each row went. A rank that needs to see nothing gives an empty one.
  virtual void observe(Observer observer) = 0;
  /// Has the sink call `observer` at the end of each period, if it tracks clusters.
  virtual void observe_periods(std::function<void(const Period&)> observer) = 0;
  /// Finds the clusters of now, and has later results keep their ids.
  virtual void keep_present_ids() = 0;

  /// Takes the source's account of the rows so far, for state() and for the results.
  virtual void record_position(const SourcePosition& position) = 0;
  [[nodiscard]] virtual ClustererState state() const = 0;
};

}  // namespace shoal
