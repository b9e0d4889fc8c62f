#pragma once

#include <shoal/labels.hpp>

#include "scaled_stream.hpp"
#include "score/alarm_threshold.hpp"
#include "score/micro_cluster_search.hpp"

namespace shoal::detail {

/// Labels and scores rows before a stream takes them, by a *reference*: a copy of the stream's
/// model as it was earlier. Making one costs as much as scoring many buffers, so a new one is made
/// when the rows begin to score higher, and otherwise only when the model has doubled. All ranks
/// make its calls together.
class Watcher {
 public:
  Watcher(const ExecutionSpace& exec, HostCommunicator ranks,
          const StreamClustererOptions& options);

  /// Makes a new reference if one is due. Returns how many rows, over all ranks, may be labelled
  /// before the stream must take them and this is called again.
  [[nodiscard]] std::int64_t prepare(const ScaledStream& stream, ClusterMemory& memory);
  /// Labels this rank's coordinates, and returns the labels of all ranks' rows.
  [[nodiscard]] Labels label(const RawRows& rows);
  /// Has the next rows get a new reference, since a stream that is flushed has time to spare.
  void expire();

 private:
  struct ScoreSums {
    double count = 0;
    double sum = 0;
    double squares = 0;
  };

  /// Tells whether the rows since the last check show that the reference is out of date.
  [[nodiscard]] bool check();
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
  std::int64_t next_check_ = 0;
  std::int64_t regrouped_ = 0;
  /// These describe the rows since the last check, and the mean score of those before the first
  /// check of this reference. No score counts for more than a few ordinary ones.
  std::int64_t alarms_ = 0;
  ScoreSums scores_;
  std::optional<double> first_mean_;
  bool was_surprised_ = false;  ///< since the clusters were last found
  bool has_expired_ = false;
  std::int64_t events_ = 0;  ///< that tracking had reported at the last check
};

}  // namespace shoal::detail
