#pragma once

#include <optional>
#include <shoal/host_communicator.hpp>
#include <shoal/row_order.hpp>

namespace shoal::detail {

/// Puts the rows that all ranks give in one call into stream order, and cuts them where a buffer or
/// a snapshot ends. The ranks exchange only counts and a few times, and no coordinates.
class RowQueue {
 public:
  /// The next rows of the stream, as this rank sees them.
  struct Piece {
    std::int64_t from;  ///< the index of the first among this rank's rows
    HostCommunicator::Share share;
    std::optional<double> due;  ///< the time of the next row, if a snapshot must come before it
  };

  /// `counts` has each rank's number of rows. `times` are those of this rank's rows, if the stream
  /// is timed.
  RowQueue(const HostCommunicator& ranks, RowOrder order, std::vector<std::int64_t> counts,
           std::optional<std::span<const double>> times)
      : ranks_(&ranks), order_(order), left_(std::move(counts)), times_(times) {}

  [[nodiscard]] bool empty() const;

  /// Takes up to `wanted` rows that are no later than `tick`. The stream has `before` rows so far.
  [[nodiscard]] Piece next(std::int64_t before, std::int64_t wanted, double tick);

 private:
  /// Counts the rows at the front of one rank's queue that come before the next snapshot. `due` is
  /// the time of the row after them, if a snapshot must precede that row.
  struct ReadyRows {
    std::int64_t count;
    std::optional<double> due;
  };
  /// Says how many rows each rank gives to the next piece.
  struct TakenRows {
    std::vector<std::int64_t> counts;
    std::optional<double> due;
  };

  [[nodiscard]] std::vector<ReadyRows> ready_by_number(std::int64_t before, double tick) const;
  [[nodiscard]] ReadyRows ready_by_time(std::int64_t wanted, double tick) const;
  [[nodiscard]] static TakenRows by_rank(const std::vector<ReadyRows>& ready, std::int64_t wanted);
  [[nodiscard]] TakenRows by_time(const std::vector<ReadyRows>& ready, std::int64_t wanted) const;

  const HostCommunicator* ranks_;
  RowOrder order_;
  std::vector<std::int64_t> left_;
  std::optional<std::span<const double>> times_;
  std::int64_t taken_ = 0;  ///< how many of this rank's rows have been taken
};

}  // namespace shoal::detail
