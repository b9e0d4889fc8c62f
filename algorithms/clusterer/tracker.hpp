#pragma once

#include "scaled_stream.hpp"

namespace shoal::detail {

/// Samples rows on their way to a stream, and follows the clusters from one period to the next. It
/// does not change what the stream makes of them. All ranks call it together, and each keeps the
/// whole sample.
class Tracker {
 public:
  Tracker(const ExecutionSpace& exec, HostCommunicator ranks, const StreamSetup& setup);

  [[nodiscard]] ClusterMemory& memory() { return memory_; }
  [[nodiscard]] const ClusterMemory& memory() const { return memory_; }
  void observe(std::function<void(const Period&)> observer) { observer_ = std::move(observer); }

  void give(TaggedRows rows, ScaledStream& stream);

 private:
  /// Says how the next rows fall into periods.
  struct Cut {
    std::int64_t own = 0;        ///< the number of this rank's rows in the period that is under way
    std::optional<double> next;  ///< if that period is then over, a time in the next
  };

  [[nodiscard]] Cut cut_by_number(const TaggedRows& rows, std::int64_t before) const;
  [[nodiscard]] Cut cut_by_time(const TaggedRows& rows) const;
  void sample(const TaggedRows& rows, const ScaledStream& stream);
  void close_period(const ScaledStream& stream);

  ExecutionSpace exec_;
  HostCommunicator ranks_;
  RowOrder order_;
  std::vector<Column> columns_;
  PeaksOptions peaks_;
  ClusterMemory memory_;
  std::optional<PointLoader> load_;
  std::function<void(const Period&)> observer_;
};

}  // namespace shoal::detail
