#pragma once

#include <shoal/labels.hpp>

#include "scaled_stream.hpp"
#include "score/alarm_threshold.hpp"
#include "score/micro_cluster_search.hpp"

namespace shoal::detail {

/// Labels and scores rows before a stream takes them, by a *reference*: a copy of the stream's model
/// as it was a little earlier. A new one is made when the model has taken a quarter as many rows
/// again, and as soon as many rows raise alarms. All ranks make its calls together.
class Watcher {
 public:
  Watcher(const ExecutionSpace& exec, HostCommunicator ranks, const StreamClustererOptions& options);

  /// Makes a new reference if one is due. Returns how many rows, over all ranks, may be labelled
  /// before the stream must take them and this is called again.
  [[nodiscard]] std::int64_t prepare(const ScaledStream& stream, ClusterMemory& memory);
  /// Labels this rank's coordinates, and returns the labels of all ranks' rows.
  [[nodiscard]] Labels label(const RawRows& rows);
  /// Has the next rows get a new reference, since a stream that is flushed has time to spare.
  void expire();

 private:
  void renew(const ScaledStream& stream, ClusterMemory& memory, bool regroups);

  ExecutionSpace exec_;
  HostCommunicator ranks_;
  PeaksOptions peaks_;
  double alarm_rate_;
  AlarmThreshold threshold_;
  std::unique_ptr<MicroClusterSearch> search_;
  std::vector<int> ids_;  ///< of the cluster of each micro-cluster of the reference
  /// The number of rows that the reference remembers, which is under all if they fade.
  std::int64_t span_ = 0;
  /// These count rows: those that have been labelled, and those at some events.
  std::int64_t rows_ = 0;
  std::int64_t last_check_ = 0;
  std::int64_t next_check_ = 0;
  std::int64_t renewed_ = 0;
  std::int64_t regrouped_ = 0;
  std::int64_t alarms_ = 0;      ///< since the last check
  bool was_surprised_ = false;  ///< since the clusters were last found
  bool has_expired_ = false;
};

}  // namespace shoal::detail
