#pragma once

#include <optional>
#include <shoal/host_communicator.hpp>
#include <shoal/row_order.hpp>

namespace shoal::detail {

/// The rows that all ranks give in one call, in their order in the stream. It cuts them where a
/// buffer or a snapshot ends, and only counts and a few times travel.
class RowQueue {
 public:
  struct Piece {
    std::int64_t from;  ///< among this rank's rows
    HostCommunicator::Share share;
    std::optional<double> due;  ///< the time of the next row, if a snapshot must come before it
  };

  /// `counts` are by rank. `times` are those of this rank's rows, if the stream is timed.
  RowQueue(const HostCommunicator& ranks, RowOrder order, std::vector<std::int64_t> counts,
           std::optional<std::span<const double>> times)
      : ranks_(&ranks), order_(order), left_(std::move(counts)), times_(times) {}

  [[nodiscard]] bool empty() const;

  /// Takes up to `wanted` rows that are no later than `tick`. The stream has `before` rows so far.
  [[nodiscard]] Piece next(std::int64_t before, std::int64_t wanted, double tick);

 private:
  /// The rows at the front of one rank's that are not due.
  struct Offer {
    std::int64_t count;
    std::optional<double> due;
  };
  /// How many each rank gives.
  struct Taking {
    std::vector<std::int64_t> counts;
    std::optional<double> due;
  };

  [[nodiscard]] std::vector<Offer> numbered_offers(std::int64_t before, double tick) const;
  [[nodiscard]] Offer timed_offer(std::int64_t wanted, double tick) const;
  [[nodiscard]] static Taking by_rank(const std::vector<Offer>& offers, std::int64_t wanted);
  [[nodiscard]] Taking by_time(const std::vector<Offer>& offers, std::int64_t wanted) const;

  const HostCommunicator* ranks_;
  RowOrder order_;
  std::vector<std::int64_t> left_;
  std::optional<std::span<const double>> times_;
  std::int64_t taken_ = 0;  ///< of this rank's
};

}  // namespace shoal::detail
