#pragma once

#include <future>
#include <memory>
#include <shoal/stream_history.hpp>

namespace shoal::detail {

/// Keeps the snapshots of a stream in the pyramidal time frame, which holds many recent cuts and
/// ever fewer old ones. When a cut falls out of the frame, the snapshots on both sides of it are
/// joined, so the snapshots always cover the whole stream.
class Pyramid {
 public:
  using Snapshots = std::vector<std::shared_ptr<const Snapshot>>;

  Pyramid(const StreamOptions& options, Snapshots snapshots);

  [[nodiscard]] const Snapshots& snapshots() const { return snapshots_.get(); }
  /// Returns the most expired clusters that a snapshot or a window may hold.
  [[nodiscard]] std::size_t max_expired() const { return max_expired_; }

  /// Adds the newest snapshot. The joins that follow are deferred or run on another thread, so that
  /// the stream can go on.
  void add(Snapshot snapshot);

  /// Tells whether `cut` is still in the frame once `newest` has been made.
  [[nodiscard]] bool keeps(const Cut& cut, const Cut& newest) const;

  /// Joins the snapshots that cover a window. `open` holds the rows from the last cut up to `now`.
  [[nodiscard]] Window window(const WindowOptions& options, const Snapshot& open, double origin,
                              double now) const;

 private:
  [[noreturn]] void refuse(std::size_t first, std::size_t last, double origin, double now) const;

  SnapshotOptions options_;
  std::size_t max_expired_;
  std::shared_future<Snapshots> snapshots_;
};

}  // namespace shoal::detail
