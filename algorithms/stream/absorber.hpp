#pragma once

// The absorption stage of the online phase: a row that lies within the reach of its nearest
// micro-cluster is added to it. The other usable rows are the leftovers, which go to the Seeder.

#include <shoal/detail/centre_search.hpp>
#include <shoal/detail/solo_team.hpp>

#include "row_weights.hpp"
#include "sum_exchange.hpp"

namespace shoal::detail {

/// Gives the times of a step's rows as offsets from the earliest. The offsets lie in [0, unit).
struct RowTimes {
  const double* times;  ///< null if the times are least, least + 1, ...
  double least;
  double unit;  ///< a power of two

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double offset(int row) const {
    return times == nullptr ? row : times[row] - least;
  }
};

/// The rows of one online step, or a subset of them. A step clusters one buffer of rows.
template <class T>
struct StepRows {
  RowSet<T> rows;     ///< this rank's rows
  const int* labels;  ///< by row of the points; null for none
  RowTimes times;
  std::int64_t first_row;  ///< rows in the stream before this step
  RankShare rank_share;
  int total;  ///< rows.size, summed over the ranks
  RowWeights weights;
};

struct RowCounter;

/// Adds rows to their nearest micro-clusters. A row's offset from its centroid is bounded by the
/// cluster's reach, so the offsets are summed in fixed point, and in any order.
class Absorber {
 public:
  struct Unabsorbed {
    int leftovers;  ///< rows beyond the reach of their nearest cluster
    int rejected;   ///< rows that are not usable
  };

  Absorber(const ExecutionSpace& exec, int max_rows, int capacity, int dims);

  /// Returns the arrays in which a search must leave each row's nearest cluster for add().
  [[nodiscard]] Nearest nearest() const { return {index_.data(), squared_distance_.data()}; }

  /// Returns a counter for kernels that add rows which lie exactly on their centroids. Such rows
  /// have no offsets to sum.
  template <class T>
  [[nodiscard]] RowCounter row_counter(const StepRows<T>& step, const ClusterStorage& storage);

  /// Adds each row that is within reach to its cluster's sums, and marks the others as leftovers.
  template <class T>
  void add(const StepRows<T>& step, const ClusterStorage& storage);

  /// Moves the sums into the clusters from `first` on, which must include all that took a row. It
  /// updates their centroids, their reach, and their entries in the screen (the copy of the
  /// centroids in float that the nearest-centre search reads). Unless `mark` is negative, each
  /// cluster first notes its number of rows in that slot.
  template <class T>
  void commit(const StepRows<T>& step, const ClusterStorage& storage, int first, Boundary boundary,
              Screen screen, int mark = -1);

  /// Lists the marked rows among the first `rows`, in order. unabsorbed() waits for the count.
  void collect(int rows);
  [[nodiscard]] Unabsorbed unabsorbed() const { return mailbox_.receive(exec_); }
  [[nodiscard]] const int* leftovers() const { return leftovers_.data(); }

  /// Widens each cluster's reach to the leftovers that are nearest to it.
  void reach_leftovers(int count, const RankShare& rank_share, const ClusterStorage& storage);

 private:
  template <class T>
  [[nodiscard]] RowSums sums_of(const StepRows<T>& step, const ClusterStorage& storage) const;

  ExecutionSpace exec_;
  SumExchange exchange_;
  int replicas_;
  Vector<std::int64_t> sums_;
  Vector<std::int64_t> newest_;
  Vector<int> index_;
  Vector<double> squared_distance_;
  Vector<std::uint64_t> marks_;  ///< a bit for each row, set for a leftover
  Vector<int> leftovers_;
  Vector<int> rejected_;
  Mailbox<Unabsorbed> mailbox_;
};

}  // namespace shoal::detail
