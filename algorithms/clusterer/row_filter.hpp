#pragma once

#include <shoal/row_rules.hpp>
#include <shoal/stream_setup.hpp>

namespace shoal::detail {

/// Applies the rules of row_rules.hpp to rows that come from memory, and keeps their account. The
/// rows of one call follow each other in the order of the ranks, which all call it together.
class RowFilter {
 public:
  struct Outcome {
    HostRows accepted;  ///< those of this rank
    /// With a failure, the bad row and all after it are dropped, and are not counted.
    std::optional<std::string> failure;
  };

  RowFilter(HostCommunicator ranks, int width, const RowRules& rules, const InputRecord& start,
            const HostRows& pending);

  [[nodiscard]] InputRecord record() const;

  /// Tells whether a few rows wait for later times, without which theirs cannot be judged.
  [[nodiscard]] bool holds_rows() const { return holds_rows_; }

  /// Returns those rows. Only rank 0 has them.
  [[nodiscard]] const HostRows& held() const { return held_; }

  /// The quick way for rows whose values have no fault. It counts them and returns true if all can
  /// be clustered now, and otherwise changes nothing.
  [[nodiscard]] bool accept_all(std::int64_t rows, std::span<const double> times);

  /// The general way. `outlook` says whether rows will follow, and can be waited for.
  [[nodiscard]] Outcome apply(const HostRows& rows, TimeGuard::Outlook outlook,
                              const TimeColumn& column, const Diagnostics& diagnostics);

  /// Throws DataError if too many of the rows so far had a missing value.
  void require_few_missing() const;

 private:
  struct Verdicts;

  [[nodiscard]] Verdicts judge_values(const HostRows& own, const Diagnostics& diagnostics);
  void judge_times(const HostRows& own, TimeGuard::Outlook outlook, const TimeColumn& column,
                   const Diagnostics& diagnostics, Verdicts& verdicts);
  /// Moves the rows that wait, of all ranks, to rank 0.
  void hold(const HostRows& own, bool any);

  HostCommunicator ranks_;
  int width_;
  RowRules rules_;
  InputRecord input_;  ///< without its guard, which is in `times_`
  TimeFilter times_;
  std::int64_t missing_ = 0;
  bool noted_bad_row_ = false;
  bool holds_rows_ = false;
  HostRows held_;
};

}  // namespace shoal::detail
