#pragma once

// The rules for single rows, which are the same whether rows come from a file or from memory.

#include <cmath>
#include <functional>
#include <shoal/scaling.hpp>
#include <shoal/time_guard.hpp>
#include <span>

namespace shoal {

/// Says what a row must be, besides finite.
struct RowRules {
  RowRules() = default;
  explicit RowRules(const Scaling& scaling, bool has_weight = false)
      : sphere(scaling.sphere),
        direction(scaling.unit_length ? scaling.columns() : 0),
        weighted(has_weight) {}

  [[nodiscard]] bool any() const { return sphere || direction > 0 || weighted; }

  std::optional<Sphere> sphere;
  int direction = 0;      ///< this many first values give a direction, so they cannot all be 0
  bool weighted = false;  ///< whether the last value is the row's weight
};

enum class RowFault : std::uint8_t { none, missing_value, no_direction, off_globe, bad_weight };

/// A row with a fault is skipped. A bad one is an error, unless bad rows are to be skipped too.
[[nodiscard]] constexpr bool is_bad(RowFault fault) { return fault >= RowFault::off_globe; }

/// A NaN, an infinity or a magnitude over max_coordinate counts as a missing value.
[[nodiscard]] RowFault fault_of(std::span<const double> row, const RowRules& rules);

/// Removes the rows that have a fault from row-major values, and returns their positions.
std::vector<std::int64_t> drop_faulty_rows(std::vector<double>& values, int columns,
                                           const RowRules& rules);

/// These return the note for a finite row that is skipped for breaking the rules, and the error for
/// a bad one that is not skipped. Its number counts from 1.
[[nodiscard]] std::string fault_note(std::int64_t number, std::span<const double> row,
                                     const RowRules& rules);
[[nodiscard]] std::string fault_error(std::int64_t number, std::span<const double> row,
                                      const RowRules& rules);

/// Tells whether so many rows were skipped that the rest cannot stand for the input.
[[nodiscard]] bool are_too_many(std::int64_t skipped, std::int64_t rows);

/// Throws DataError if too many rows had a missing value.
void require_few_missing(std::int64_t missing, std::int64_t rows);

/// Warns that rows were skipped, if any were.
void warn_of_skipped(std::int64_t skipped, std::int64_t rows, const Diagnostics& diagnostics);

/// Applies a TimeGuard to runs of rows, and says what becomes of each. Times far in the future
/// of those around them are skipped. It is plain data, which can be copied and sent between ranks.
struct TimeFilter {
  enum class LateRows : std::uint8_t {
    stop,
    skip,    ///< but stop where the times run backwards
    outlast  ///< skip them whatever comes, since the input cannot be read again
  };

  struct Rows {
    /// The times of the rows to judge, and then of any later rows that are known.
    std::span<const double> times;
    std::int64_t count = 0;
    bool ended = false;  ///< whether no times will follow these
    /// A row with a later time than this is left for another call.
    double until = INFINITY;
    bool overdue = false;  ///< as in TimeGuard::Outlook
  };

  struct Outcome {
    /// The rows before this one are judged. The others must wait, unless there is a failure.
    std::int64_t end = 0;
    std::vector<std::int64_t> skipped;
    bool reached_until = false;  ///< whether they wait because of `until`
    std::optional<std::string> failure;
    bool reversed = false;  ///< whether the failure is that the times run backwards
    std::vector<std::string> warnings;
  };

  /// `name_row(i)` gives the words with which a message points to row i.
  [[nodiscard]] Outcome apply(const Rows& rows, const TimeColumn& column,
                              const std::function<std::string(std::int64_t)>& name_row);

  /// Returns what is wrong with the times as a whole, once an input of `rows` rows has ended.
  /// With 0 for those, any share of late rows is allowed.
  [[nodiscard]] std::optional<std::string> final_fault(std::int64_t rows,
                                                       const TimeColumn& column) const;
  [[nodiscard]] bool skips(TimeGuard::Verdict verdict) const {
    using enum TimeGuard::Verdict;
    return verdict == ahead || (verdict == late && late_rows != LateRows::stop) ||
           (verdict == reversed && late_rows == LateRows::outlast);
  }

  TimeGuard guard;
  LateRows late_rows = LateRows::stop;
  /// Whether to follow a clock that stays far behind. Files that are merged by time cannot.
  bool may_set_back = late_rows != LateRows::stop;
  std::int64_t skipped_as_late = 0;
  double greatest_lateness = 0;  ///< among those rows
  std::int64_t skipped_as_ahead = 0;
};

}  // namespace shoal
