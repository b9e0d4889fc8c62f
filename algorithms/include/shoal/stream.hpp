#pragma once

// This header declares Stream, PaStream's online phase on points that are ready to cluster. For raw
// rows that still need scaling and checking, see StreamClusterer.

#include <functional>
#include <memory>
#include <shoal/communicator.hpp>
#include <shoal/row_order.hpp>
#include <shoal/stream_state.hpp>

namespace shoal {

/// Holds a copy of a stream's micro-clusters on the device, in order of id.
struct MicroClusters {
  Vector<std::int64_t> ids;
  Matrix<double> centroids;
  Vector<double> weights;
  Vector<double> radii;      ///< RMS deviations
  Matrix<double> variances;  ///< the variance of each micro-cluster's rows in each coordinate
  /// These say how many rows each has, and what a row weighs on average if rows have weights.
  /// Without the counts, the weights are numbers of rows, and so at least 1.
  Vector<std::int64_t> counts;
  std::optional<double> mean_weight;
};

/// Copies the micro-clusters of a model or a window to the device, for density_peaks().
MicroClusters to_device(const ExecutionSpace& exec, const StreamModel& model);

/// Tells an observer where the rows of one buffer went. The Views are valid only during the call to
/// the observer.
struct Placements {
  std::int64_t first_row;  ///< rows in the stream before these
  /// Holds the id of the micro-cluster that took each row, or -1 for a rejected row. That
  /// micro-cluster may merge or expire later.
  Vector<const std::int64_t> ids;
  /// This is 0 for a row beyond the boundary of its nearest micro-cluster. Rows of the k-means
  /// start all count as absorbed.
  Vector<const std::uint8_t> absorbed;
};

/// Describes the ranks that share one stream. They make every call on it together, with the same
/// options, and each gives update() its own rows, or none. A buffer consists of the next rows in
/// `order`, whichever ranks hold them. With RowOrder::by_rank, the work is shared evenly if each
/// rank gives an equal part of one buffer in each call.
struct StreamRanks {
  Communicator communicator;
  RowOrder order = RowOrder::by_rank;
};

/// Runs PaStream's online phase, which summarises any number of rows in one pass, as a bounded set
/// of micro-clusters. Rows are clustered a buffer at a time, and the result does not depend on how
/// they are split among calls of update().
class Stream {
  using Reals = Vector<const double>;

 public:
  Stream(const ExecutionSpace& exec, int dims, const StreamOptions& options = {},
         const StreamRanks& ranks = {});

  /// Carries on from a model, and keeps its counts, clock and ids. A model has no snapshots, so
  /// windows count its rows as missing.
  Stream(const ExecutionSpace& exec, const StreamModel& model, const StreamOptions& options = {},
         const StreamRanks& ranks = {});

  /// Carries on exactly, from what state() gave under the same options, on any number of ranks.
  Stream(const ExecutionSpace& exec, const StreamState& state, const StreamOptions& options,
         const StreamRanks& ranks = {});

  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Takes the next rows. Work on the Views may still be queued on the execution space on return.
  /// Rows in a GPU's pinned host memory are copied ahead, while earlier buffers are clustered.
  ///
  /// `labels` is empty, or holds each row's class. A class is below max_classes, and a negative one
  /// stands for none. `times` must be given in every call or in none. The clock is the greatest
  /// time so far, so a late row counts in the windows that cover its arrival. `weights` is empty,
  /// or says how many rows each stands for.
  template <PointView V>
  void update(const V& points, const Vector<const int>& labels = {}, const Reals& times = {},
              const Reals& weights = {}) {
    take(as_points(points), detail::is_pinned<typename V::memory_space>, labels, times, weights);
  }
  void update(Points<float> points, const Vector<const int>& labels = {}, const Reals& times = {},
              const Reals& weights = {}) {
    take(points, false, labels, times, weights);
  }
  void update(Points<double> points, const Vector<const int>& labels = {}, const Reals& times = {},
              const Reals& weights = {}) {
    take(points, false, labels, times, weights);
  }

  /// Works like update(), but takes labels and times in host memory, which saves two waits for a
  /// GPU.
  template <class T>
  void update_with_host_tags(Points<T> points, std::span<const int> labels,
                             std::span<const double> times, const Reals& weights = {});

  /// Makes update() and flush() call `observer` for each buffer, in order. The observer must not
  /// throw. Every rank is shown all rows, which costs two words of traffic for each row.
  void observe(std::function<void(const Placements&)> observer);

  /// Clusters the rows of a part-filled buffer now.
  void flush();

  /// These two return the micro-clusters of every row so far, including a part-filled buffer. They
  /// do not change the stream.
  [[nodiscard]] MicroClusters micro_clusters() const;
  [[nodiscard]] StreamModel model() const;
  /// Returns them without the rows of a part-filled buffer, which takes no step and no other rank.
  [[nodiscard]] StreamModel model_of_last_step() const;
  /// Returns everything that is needed to carry on exactly. Only the state of rank 0 holds the rows
  /// of a part-filled buffer, and a new stream takes them only from there.
  [[nodiscard]] StreamState state() const;

  /// Returns the micro-clusters of the rows in a window of time, including those that have expired.
  /// It needs StreamOptions::snapshots. Throws DataError if the window holds no rows, and
  /// CoarseWindowError if the snapshots of that age are too far apart.
  [[nodiscard]] Window window(const WindowOptions& options) const;

 private:
  template <class T>
  void take(Points<T> points, bool pinned, const Vector<const int>& labels, const Reals& times,
            const Reals& weights);

  class Buffered;
  std::unique_ptr<Buffered> buffered_;
};

}  // namespace shoal
