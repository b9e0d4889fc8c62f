#pragma once

// A *shard* is the part of the rows that one rank holds, as a list of stretches of consecutive
// rows. A *row* is numbered over all ranks. An *object* is a row of this rank, numbered from 0 in
// rising order.

#include <shoal/clever_model.hpp>
#include <shoal/communicator.hpp>

namespace shoal::detail::climb {

/// Lets a kernel look up which object a row is.
struct RowIndex {
  struct Entry {
    std::int64_t first;
    int count;
    int object;  ///< the object that row `first` is
  };

  std::int64_t rows;     ///< the number of rows on all ranks
  const Entry* entries;  ///< one for each stretch, and a sentinel past all rows
  /// For each bucket of 2^shift rows, this has the first entry that does not end before the bucket.
  const int* buckets;
  int shift;

  /// Returns the object that a row is, or -1 for a row of another rank.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int object_at(std::int64_t row) const {
    const Entry* entry = entries + buckets[row >> shift];
    while (row >= entry->first + entry->count) ++entry;
    return row < entry->first ? -1 : entry->object + static_cast<int>(row - entry->first);
  }
};

class Shard {
 public:
  /// Makes the shard that holds these stretches, out of `rows` rows on all ranks.
  Shard(const ExecutionSpace& exec, Communicator ranks, std::vector<Stretch> stretches,
        std::int64_t rows);
  /// Makes the shard of this rank's objects. All ranks call it, and throw unless each row is on
  /// exactly one rank.
  static Shard of(const ExecutionSpace& exec, std::int64_t objects, const CleverRanks& ranks);

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] RowIndex index() const { return {rows_, entries_.data(), buckets_.data(), shift_}; }

  /// Gives all ranks the same numbers. Each number must come from one rank, and be zero on the
  /// others.
  void share(const ExecutionSpace& exec, std::span<double> numbers) const;

 private:
  Communicator ranks_;
  std::vector<Stretch> stretches_;
  std::int64_t rows_;
  int shift_;
  Vector<RowIndex::Entry> entries_;
  Vector<int> buckets_;
};

}  // namespace shoal::detail::climb
