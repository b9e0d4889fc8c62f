#pragma once

#include <memory>
#include <shoal/raw_rows.hpp>
#include <shoal/row_sink.hpp>
#include <shoal/stream_result.hpp>

namespace shoal {

/// What rows may carry besides their coordinates. Each is empty, or has one entry for each row.
struct RowTags {
  /// A class is below max_classes, and a negative one stands for none. They serve purity and ARI.
  RawColumn<int> labels;
  /// Either every row of a stream has a time, or none has.
  RawColumn<double> times;
  /// A weight says how many rows this one stands for, and may be a fraction. If the first rows have
  /// weights, later ones without any weigh 1.
  RawColumn<double> weights;
};

/// PaStream from raw rows to clusters, with the defaults and the results of `shoal stream`. It
/// scales the rows, knows places on the globe, checks the order of times, and keeps snapshots.
///
///   shoal::StreamClusterer clusterer(exec, {"width", "height"});
///   clusterer.update(rows);
///   const shoal::StreamResult result = clusterer.clusters();
///
/// The result does not depend on how the rows are split among calls of update(). With several ranks
/// in the Context, all make each call together, and the rows of one call follow in order of rank.
class StreamClusterer {
 public:
  /// The schema may be just the number of columns, or the list of their names.
  StreamClusterer(const ExecutionSpace& exec, Schema schema,
                  const StreamClustererOptions& options = {}, const Context& context = {});
  /// Carries on from what state() gave. Throws InvalidArgument if an option contradicts it.
  StreamClusterer(const ExecutionSpace& exec, const ClustererState& earlier,
                  const StreamClustererOptions& options = {}, const Context& context = {});
  /// Starts or carries on, as io::StreamRun::setup() has found.
  StreamClusterer(const ExecutionSpace& exec, const StreamSetup& setup, const Context& context);

  StreamClusterer(StreamClusterer&&) noexcept;
  StreamClusterer& operator=(StreamClusterer&&) noexcept;
  ~StreamClusterer();

  /// Shows rows to minmax or zscore before the first update(), as the program's first pass over a
  /// file does. Otherwise the scaling follows the stream, as for a pipe. Under any other method it
  /// does nothing.
  void measure(const RawRows& rows, const RawColumn<double>& weights = {});

  /// Fits the scaling to these rows instead, such as a row of lows and a row of highs. It must come
  /// before the first update(). The method is minmax unless the options name another.
  void set_ranges(const RawRows& rows);

  /// Takes the next rows. One with a missing value, or with a time far in the future of the rest,
  /// is skipped and counted. At a row that is late, off the globe or of negative weight it throws
  /// DataError, once it has taken the rows before that one. Work on device Views may still be
  /// queued on the execution space when it returns. Once `stop` is set, it leaves the rest of the
  /// rows untaken.
  void update(const RawRows& rows, const RowTags& tags = {},
              const std::atomic<bool>* stop = nullptr);

  /// Does as update() does, and returns each row's cluster, score and alarm by the model as it was
  /// before that row. The first hundred rows of a stream have no model yet, and so no cluster.
  [[nodiscard]] Labels watch(const RawRows& rows, const RowTags& tags = {},
                             const std::atomic<bool>* stop = nullptr);

  /// Has update() and watch() call `observer` at the end of each period of options.track_every.
  void observe_periods(std::function<void(const Period&)> observer);

  /// Has later results give the clusters of this one the same ids. Watching and tracking do so by
  /// themselves, as does io::load_state() for the result that it finds.
  void keep_ids(const StreamResult& result);

  /// Clusters the rows of a part-filled buffer now. That ends the buffer early, so it changes the
  /// result. It also settles rows whose times wait for later ones, if a few of those have come.
  /// The queries below do not need it.
  void flush();

  // The queries change nothing, and clusters() and window() answer as if the input ended here.

  /// Returns the clusters of all rows. Throws DataError if too many had a missing value.
  [[nodiscard]] StreamResult clusters(const PeaksOptions& peaks = {}) const;
  /// Returns the clusters of the rows in a window of time. Throws CoarseWindowError if the
  /// snapshots of that age are too far apart.
  [[nodiscard]] StreamResult window(const WindowOptions& window,
                                    const PeaksOptions& peaks = {}) const;
  /// Returns everything, for a checkpoint. With several ranks, that of rank 0 is the one to keep.
  [[nodiscard]] ClustererState state() const;

  /// Returns the clusterer as a source of rows sees it, such as io::StreamRun::feed().
  [[nodiscard]] RowSink& sink();

 private:
  class Pipeline;

  std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace shoal
