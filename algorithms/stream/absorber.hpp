#pragma once

#include <shoal/detail/centre_search.hpp>
#include <shoal/detail/solo_team.hpp>

#include "sum_exchange.hpp"

namespace shoal::detail {

/// The times of a buffer's rows, as offsets in [0, unit) from the least.
struct RowTimes {
  const double* times;  ///< null if the times are least, least + 1, ...
  double least;
  double unit;  ///< a power of two

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double offset(int row) const {
    return times == nullptr ? row : times[row] - least;
  }
};

/// The rows of one online step.
template <class T>
struct StepRows {
  RowSet<T> rows;
  const int* labels;  ///< by row of the points; null for none
  RowTimes times;
  std::int64_t first_row;  ///< rows in the stream before this step
  RankShare deal;
  int total;  ///< rows.size, summed over the ranks
};

struct RowCounter;

/// Adds rows to their nearest micro-clusters. A row's offset from its centroid is bounded by the
/// cluster's reach, so the offsets are summed in fixed point, and in any order.
class Absorber {
 public:
  struct Unabsorbed {
    int leftovers;  ///< beyond reach
    int rejected;   ///< not usable
  };

  Absorber(const ExecutionSpace& exec, int max_rows, int capacity, int dims);

  /// Where a search leaves each row's nearest cluster for absorb().
  [[nodiscard]] Nearest nearest() const { return {index_.data(), squared_distance_.data()}; }

  /// For a kernel that adds rows which lie on their centroids.
  template <class T>
  [[nodiscard]] RowCounter row_counter(const StepRows<T>& batch, const ClusterStorage& storage);

  /// Sums up each row that is within reach, and marks the others.
  template <class T>
  void add(const StepRows<T>& batch, const ClusterStorage& storage);

  /// Moves the sums into the clusters from `first` on, which must be all that took a row. Their
  /// centroids, reach and columns of the screen follow.
  template <class T>
  void commit(const StepRows<T>& batch, const ClusterStorage& storage, int first, Boundary boundary,
              Screen screen);

  /// Lists the marked rows among the first `rows`, in order. unabsorbed() waits for their number.
  void collect(int rows);
  [[nodiscard]] Unabsorbed unabsorbed() const { return mailbox_.receive(exec_); }
  [[nodiscard]] const int* leftovers() const { return leftovers_.data(); }

  /// Widens each cluster's reach to the leftovers that are nearest to it.
  void reach_leftovers(int count, const RankShare& deal, const ClusterStorage& storage);

 private:
  template <class T>
  [[nodiscard]] RowSums sums_of(const StepRows<T>& batch, const ClusterStorage& storage) const;

  ExecutionSpace exec_;
  SumExchange exchange_;
  int replicas_;
  Vector<std::int64_t> sums_;
  Vector<std::int64_t> newest_;
  Vector<int> index_;
  Vector<double> squared_distance_;
  Vector<std::uint64_t> marks_;
  Vector<int> leftovers_;
  Vector<int> rejected_;
  Mailbox<Unabsorbed> mailbox_;
};

}  // namespace shoal::detail
