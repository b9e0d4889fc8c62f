#pragma once

#include <deque>
#include <shoal/row_sink.hpp>
#include <shoal/stream.hpp>
#include <shoal/stream_result.hpp>

#include "scaling/scale_tracker.hpp"
#include "scaling/scaling_meter.hpp"
#include "tagged_rows.hpp"

namespace shoal::detail {

/// The online phase for rows in the input's units. It scales each row on its way to a Stream.
/// For minmax and zscore it first measures rows, or holds the first ones back. Unless a scaling was
/// fitted to the whole input or to ranges, it follows the stream. RowSink describes the calls.
class ScaledStream {
 public:
  ScaledStream(const ExecutionSpace& exec, const StreamSetup& setup, const Context& context);

  [[nodiscard]] Scaling geometry() const { return record_.scaling.without_scales(); }
  [[nodiscard]] RowRules rules() const { return RowRules(record_.scaling, is_weighted_); }
  [[nodiscard]] int row_width() const { return record_.scaling.columns() + (is_weighted_ ? 1 : 0); }
  /// Has every row end with its weight. It must come before the first row.
  void expect_weights() { is_weighted_ = true; }
  /// Returns the number of rows that it has taken, over all ranks.
  [[nodiscard]] std::int64_t rows() const { return rows_ + (has_started() ? 0 : held_rows_); }
  [[nodiscard]] int buffer() const { return record_.stream_options.buffer; }

  /// Tells whether it has the options and the order of that setup.
  [[nodiscard]] bool follows(const StreamSetup& setup) const;

  [[nodiscard]] bool needs_scaling() const { return needs_scaling_; }
  void measure(const RawRows& rows);
  void fit_scaling(ScalingSource source);

  void take(TaggedRows rows);
  void flush();
  void observe(RowSink::Observer observer);

  /// Returns a copy with the scaling that suits all rows so far, or null if this one has it.
  [[nodiscard]] std::unique_ptr<ScaledStream> reviewed() const;
  /// These describe the stream as it is, even before its first step. The result has only a scaling
  /// and micro-clusters.
  [[nodiscard]] Scaling present_scaling() const;
  [[nodiscard]] StreamResult present_model() const;
  /// Returns the warning for a wild value that flattens its column, or nothing.
  [[nodiscard]] std::string warning() const;

  /// Tells whether the Stream has begun, as the calls below need.
  [[nodiscard]] bool has_started() const { return stream_.has_value(); }
  /// Begins with the rows that there are.
  void start();
  [[nodiscard]] const Stream& stream() const { return *stream_; }
  /// Returns the scaling and the options, in a state that has no schema, input or stream.
  [[nodiscard]] ClustererState record() const;

  /// Returns one that goes on as this would, but has no observer.
  [[nodiscard]] std::unique_ptr<ScaledStream> copy() const;

 private:
  ScaledStream(const ExecutionSpace& exec, HostCommunicator ranks, RowOrder order);

  [[nodiscard]] std::optional<Sphere> sphere() const { return record_.scaling.sphere; }
  /// Returns a copy that has started, with a scaling that suits its first rows. It is null once the
  /// scaling has been fitted or reviewed.
  [[nodiscard]] std::unique_ptr<ScaledStream> settled() const;
  [[nodiscard]] ScalingMeter& meter();
  void measure_held_rows();
  void check_ranges();
  void open_stream(const std::optional<StreamState>& state);
  void cluster(const TaggedRows& rows);
  /// Returns how many of this rank's rows are among the first `count` of all ranks.
  [[nodiscard]] std::int64_t own_among(std::int64_t count, const TaggedRows& rows) const;
  void review();
  /// Goes on from that state, which is in the present scaling, under another one.
  void convert(StreamState state, const Scaling& scaling);

  ExecutionSpace exec_;
  HostCommunicator ranks_;
  RowOrder order_;
  ClustererState record_;
  std::vector<Column> columns_;
  Normalization method_ = Normalization::none;
  /// The stream to carry on from, until this one has started.
  std::optional<StreamState> earlier_;
  bool is_weighted_ = false;
  bool needs_scaling_ = false;
  std::shared_ptr<ScalingMeter> meter_;
  std::deque<HostRows> held_;   ///< one entry for each call, on every rank
  std::int64_t held_rows_ = 0;  ///< over all ranks
  std::int64_t rows_ = 0;       ///< in the Stream, over all ranks
  bool has_clustered_ = false;  ///< whether the Stream was flushed, or had begun before
  std::optional<ScaleTracker> tracker_;
  std::optional<FlatteningValue> flattening_;  ///< until its row has been found
  std::string warning_;
  std::function<void(const Placements&)> observer_;
  std::optional<PointLoader> load_;
  WeightColumn weights_{exec_};
  std::optional<Stream> stream_;
};

}  // namespace shoal::detail
