#pragma once

#include <memory>
#include <shoal/stream_model.hpp>
#include <shoal/views.hpp>

namespace shoal {

/// A copy of a stream's micro-clusters on the device, in order of id.
struct MicroClusters {
  Vector<std::int64_t> ids;
  Matrix<double> centroids;
  Vector<double> weights;
  Vector<double> radii;  ///< RMS deviations
};

/// PaStream's online phase: one pass over any number of rows, into a bounded set of
/// micro-clusters. Rows are clustered a buffer at a time, and the result does not depend on how
/// they are split among calls of update().
class Stream {
 public:
  Stream(const ExecutionSpace& exec, int dims, const StreamOptions& options = {});

  /// Carries on from a model. Its row count is the clock, and its ids stay taken.
  Stream(const ExecutionSpace& exec, const StreamModel& model, const StreamOptions& options = {});

  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Takes the next rows. `labels` is empty, or holds each row's class: below max_classes, and
  /// negative for none. Work on both Views may still be queued on the execution space on return.
  template <PointView V>
  void update(const V& points, const Vector<const int>& labels = {}) {
    update(as_points(points), labels);
  }
  void update(Points<float> points, const Vector<const int>& labels = {});
  void update(Points<double> points, const Vector<const int>& labels = {});

  /// Clusters the rows of a part-filled buffer now.
  void flush();

  /// The state after every row so far, part-filled buffer included. The stream is not changed.
  [[nodiscard]] MicroClusters micro_clusters() const;
  [[nodiscard]] StreamModel model() const;

 private:
  class Buffered;
  std::unique_ptr<Buffered> buffered_;
};

}  // namespace shoal
