#pragma once

#include <functional>
#include <memory>
#include <shoal/communicator.hpp>
#include <shoal/row_order.hpp>
#include <shoal/stream_state.hpp>

namespace shoal {

/// A copy of a stream's micro-clusters on the device, in order of id.
struct MicroClusters {
  Vector<std::int64_t> ids;
  Matrix<double> centroids;
  Vector<double> weights;
  Vector<double> radii;      ///< RMS deviations
  Matrix<double> variances;  ///< of each micro-cluster's rows, by coordinate
};

/// The micro-clusters of a model or a window, for density_peaks().
MicroClusters to_device(const ExecutionSpace& exec, const StreamModel& model);

/// Where the rows of one buffer went. The Views are valid during the call that shows them.
struct Placements {
  std::int64_t first_row;  ///< rows in the stream before these
  /// The micro-cluster that took each row, which may merge or expire later; -1 if it was rejected.
  Vector<const std::int64_t> ids;
  /// 0 for a row beyond the boundary of its nearest micro-cluster. The k-means start takes all.
  Vector<const std::uint8_t> absorbed;
};

/// Ranks that keep one stream. They make every call on it together, with the same options, and each
/// gives update() rows of its own, or none. A buffer is the next rows in `order`, on whichever
/// ranks they are: by rank, a call with buffer / size() rows from each shares the work evenly.
struct StreamRanks {
  Communicator communicator;
  RowOrder order = RowOrder::by_rank;
};

/// PaStream's online phase: one pass over any number of rows, into a bounded set of
/// micro-clusters. Rows are clustered a buffer at a time, and the result does not depend on how
/// they are split among calls of update().
class Stream {
 public:
  Stream(const ExecutionSpace& exec, int dims, const StreamOptions& options = {},
         const StreamRanks& ranks = {});

  /// Carries on from a model: its counts, clock and ids. Windows count its rows as missing.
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
  /// `labels` is empty, or holds each row's class: below max_classes, and negative for none.
  /// `times` is empty in every call, or in none. The clock is the greatest time so far, so a late
  /// row counts in the windows that cover its arrival.
  template <PointView V>
  void update(const V& points, const Vector<const int>& labels = {},
              const Vector<const double>& times = {}) {
    take(as_points(points), detail::is_pinned<typename V::memory_space>, labels, times);
  }
  void update(Points<float> points, const Vector<const int>& labels = {},
              const Vector<const double>& times = {}) {
    take(points, false, labels, times);
  }
  void update(Points<double> points, const Vector<const int>& labels = {},
              const Vector<const double>& times = {}) {
    take(points, false, labels, times);
  }

  /// The same for labels and times that are in host memory, which saves a GPU two waits.
  template <class T>
  void update_with_host_tags(Points<T> points, std::span<const int> labels,
                             std::span<const double> times);

  /// Has update() and flush() call `observer` for each buffer, in order. It must not throw. Every
  /// rank is shown all rows, which costs two words a row in traffic.
  void observe(std::function<void(const Placements&)> observer);

  /// Clusters the rows of a part-filled buffer now.
  void flush();

  /// The state after every row so far, part-filled buffer included. The stream is not changed.
  [[nodiscard]] MicroClusters micro_clusters() const;
  [[nodiscard]] StreamModel model() const;
  /// Only that of rank 0 holds the waiting rows, and a new stream takes them only from there.
  [[nodiscard]] StreamState state() const;

  /// The micro-clusters of the rows in a window of time, those that expired included. It needs
  /// StreamOptions::snapshots. Throws DataError if the window holds no rows, and CoarseWindowError.
  [[nodiscard]] Window window(const WindowOptions& options) const;

 private:
  template <class T>
  void take(Points<T> points, bool pinned, const Vector<const int>& labels,
            const Vector<const double>& times);

  class Buffered;
  std::unique_ptr<Buffered> buffered_;
};

}  // namespace shoal
