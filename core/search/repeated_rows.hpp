#pragma once

// Data such as logs often repeats a row many times in succession. The search takes only the first
// row of such a run, and copies its answer to the others.

#include <shoal/detail/centre_search.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// Finds the runs of equal rows in a set. It reads the rows on the host, so it serves CPUs only. A
/// GPU would lose more by waiting for the number of runs than it gains.
template <class T>
class RowRuns {
 public:
  /// Tells whether a sample shows enough repeats to pay for finding them all.
  static bool are_common(const RowSet<T>& rows) {
    constexpr int samples = 16;
    if (rows.size <= samples) return false;
    int repeats = 0;
    for (int s = 0; s < samples; ++s)
      repeats += is_repeat(rows, 1 + s * ((rows.size - 1) / samples)) ? 1 : 0;
    return repeats >= samples / 4;
  }

  explicit RowRuns(const RowSet<T>& rows) : rows_(rows) {
    for (int member = 0; member < rows.size; ++member) {
      if (member > 0 && is_repeat(rows, member)) continue;
      firsts_.push_back(rows[member]);
      starts_.push_back(member);
    }
    starts_.push_back(rows.size);
  }

  [[nodiscard]] RowSet<T> firsts() const {
    return {rows_.points, firsts_.data(), static_cast<int>(firsts_.size())};
  }

  /// Gives each row the answer of the first of its run.
  void spread(const Nearest& nearest) const {
    for (std::size_t run = 0; run < firsts_.size(); ++run) {
      for (int member = starts_[run] + 1; member < starts_[run + 1]; ++member) {
        nearest.index[rows_[member]] = nearest.index[firsts_[run]];
        if (nearest.squared_distance == nullptr) continue;
        nearest.squared_distance[rows_[member]] = nearest.squared_distance[firsts_[run]];
      }
    }
  }

 private:
  static bool is_repeat(const RowSet<T>& rows, int member) {
    return std::memcmp(rows.points.row(rows[member]), rows.points.row(rows[member - 1]),
                       rows.points.dims * sizeof(T)) == 0;
  }

  RowSet<T> rows_;
  std::vector<int> firsts_;
  std::vector<int> starts_;
};

}  // namespace shoal::detail::inline SHOAL_ABI
