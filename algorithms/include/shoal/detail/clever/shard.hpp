#pragma once

// Which of all rows a rank holds. An *object* is one of those, numbered from 0 in rising order.

#include <shoal/clever_model.hpp>
#include <shoal/communicator.hpp>

namespace shoal::detail::climb {

/// A Shard, for kernels.
struct RowIndex {
  struct Entry {
    std::int64_t first;
    int count;
    int object;  ///< the first
  };

  std::int64_t rows;     ///< of all ranks
  const Entry* entries;  ///< for each stretch, and one past all rows
  /// For every 2^shift rows, the first entry that does not end before them.
  const int* buckets;
  int shift;

  /// Or -1 for a row of another rank.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int object_at(std::int64_t row) const {
    const Entry* entry = entries + buckets[row >> shift];
    while (row >= entry->first + entry->count) ++entry;
    return row < entry->first ? -1 : entry->object + static_cast<int>(row - entry->first);
  }
};

class Shard {
 public:
  /// Of these stretches among so many rows.
  Shard(const ExecutionSpace& exec, Communicator ranks, std::vector<Stretch> stretches,
        std::int64_t rows);
  /// Of this rank's objects. All ranks call it, and throw unless each row is on exactly one.
  static Shard of(const ExecutionSpace& exec, std::int64_t objects, const CleverRanks& ranks);

  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] RowIndex index() const { return {rows_, entries_.data(), buckets_.data(), shift_}; }

  /// Gives every rank the numbers that one rank has, and for which all others have zero.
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
