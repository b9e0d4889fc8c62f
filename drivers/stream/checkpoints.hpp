#pragma once

#include <shoal/io/snapshot_store.hpp>

#include <shoal/stopwatch.hpp>

namespace shoal::cli {

/// When a run saves its checkpoints.
class Checkpoints {
 public:
  /// `rows` are in the store already. `outdated` are the files of another stream's result, which
  /// go once this stream has taken that one's place.
  Checkpoints(io::SnapshotStore& store, std::optional<double> interval, std::int64_t rows,
              std::vector<std::string> outdated)
      : store_(&store), interval_(interval), rows_(rows), outdated_(std::move(outdated)) {}

  [[nodiscard]] const std::string& folder() const { return store_->folder(); }
  /// Of the input, in the store's checkpoint.
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] bool would_replace_another() const { return !outdated_.empty(); }
  [[nodiscard]] double seconds() const { return seconds_; }

  [[nodiscard]] bool is_due(std::int64_t rows) const;
  /// `taken` has run since the work on this checkpoint began.
  void save(const io::Checkpoint& record, const Stopwatch& taken);
  void remove_outdated();

 private:
  io::SnapshotStore* store_;
  std::optional<double> interval_;
  std::int64_t rows_;
  std::vector<std::string> outdated_;
  Stopwatch age_;
  Stopwatch since_last_;
  double last_cost_ = 0;
  double seconds_ = 0;
};

}  // namespace shoal::cli
