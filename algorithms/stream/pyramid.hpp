#pragma once

#include <future>
#include <memory>
#include <shoal/stream_history.hpp>

namespace shoal::detail {

/// The snapshots of a stream in the pyramidal time frame. When a cut falls out of the frame, the
/// snapshots on both sides of it are joined, so the snapshots always cover the whole stream.
class Pyramid {
 public:
  using Snapshots = std::vector<std::shared_ptr<const Snapshot>>;

  Pyramid(const StreamOptions& options, Snapshots snapshots);

  [[nodiscard]] const Snapshots& snapshots() const { return snapshots_.get(); }
  /// The most expired clusters that a snapshot or a window holds.
  [[nodiscard]] std::size_t max_expired() const { return max_expired_; }

  /// The joins run on another thread, while the stream goes on.
  void add(Snapshot snapshot);

  /// Whether a cut is still in the frame once `newest` is made.
  [[nodiscard]] bool keeps(const Cut& cut, const Cut& newest) const;

  /// `open` holds the rows after the last cut, up to `now`.
  [[nodiscard]] Window window(const WindowOptions& options, const Snapshot& open, double origin,
                              double now) const;

 private:
  [[noreturn]] void refuse(std::size_t first, std::size_t last, double origin, double now) const;

  SnapshotOptions options_;
  std::size_t max_expired_;
  std::shared_future<Snapshots> snapshots_;
};

}  // namespace shoal::detail
