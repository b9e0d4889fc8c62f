#pragma once

#include <deque>
#include <shoal/stream.hpp>

#include "host_rows.hpp"
#include "scaling/dominance_watch.hpp"
#include "scaling/scaling_meter.hpp"

namespace shoal::detail {

/// The online phase for rows in the input's units. It fits their scaling, holds the first rows back
/// until it can, and then scales each row on its way to a Stream. RowSink describes its calls.
class ScaledStream {
 public:
  ScaledStream(const ExecutionSpace& exec, const StreamSetup& setup, const Context& context);

  [[nodiscard]] std::optional<Sphere> sphere() const { return record_.scaling.sphere; }
  [[nodiscard]] int buffer() const { return record_.stream_options.buffer; }

  /// Tells whether it has the options and the order of that setup.
  [[nodiscard]] bool follows(const StreamSetup& setup) const;

  [[nodiscard]] bool needs_scaling() const { return needs_scaling_; }
  /// Tells whether a scaling is needed, and there are too few rows yet to fit one to.
  [[nodiscard]] bool has_too_few_rows() const;
  void measure(const RawRows& rows);
  void fit_scaling(ScalingSource source);

  void take(const RawRows& rows, std::span<const int> labels, std::span<const double> times);
  void flush();
  void observe(RowSink::Observer observer);

  /// There is a watch while no scaling was asked for, in a stream that began here.
  [[nodiscard]] const std::optional<DominanceWatch>& watch() const { return watch_; }

  /// Tells whether the scaling is fixed and the Stream has begun, as the calls below need.
  [[nodiscard]] bool has_started() const { return stream_.has_value(); }
  /// Begins with the rows that there are. If they are too few for their scaling and more may come,
  /// it is marked as provisional.
  void start(bool more_may_come);

  [[nodiscard]] const Stream& stream() const { return *stream_; }
  /// Returns the scaling and the options, in a state that has no schema, input or stream.
  [[nodiscard]] ClustererState record() const;

  /// Returns one that goes on as this would, but has no watch and no observer.
  [[nodiscard]] std::unique_ptr<ScaledStream> copy() const;

 private:
  ScaledStream(const ExecutionSpace& exec, HostCommunicator ranks, RowOrder order);

  [[nodiscard]] ScalingMeter& meter();
  /// Returns the rows that wait in an earlier stream under a provisional scaling, unscaled.
  [[nodiscard]] std::vector<double> provisional_points() const;
  [[nodiscard]] std::int64_t rows_without_scaling() const;
  void measure_held_rows();
  void check_ranges();

  ExecutionSpace exec_;
  HostCommunicator ranks_;
  RowOrder order_;
  ClustererState record_;
  std::optional<Normalization> method_;
  /// The stream to carry on from, until this one has started.
  std::optional<StreamState> earlier_;
  bool needs_scaling_ = false;
  std::shared_ptr<ScalingMeter> meter_;
  std::deque<HostRows> held_;   ///< one entry for each call, on every rank
  std::int64_t held_rows_ = 0;  ///< over all ranks
  std::optional<DominanceWatch> watch_;
  std::function<void(const Placements&)> observer_;
  std::optional<PointLoader> load_;
  std::optional<Stream> stream_;
};

}  // namespace shoal::detail
