#include "row_filter.hpp"

#include <algorithm>
#include <shoal/limits.hpp>

namespace shoal::detail {
namespace {

bool is_time(double time) { return std::abs(time) <= max_coordinate; }

/// Returns the text that exactly one of the ranks has.
std::string shared_text(const HostCommunicator& ranks, const std::string& own) {
  const std::vector<char> text = ranks.joined(std::vector(own.begin(), own.end()));
  return {text.begin(), text.end()};
}

}  // namespace

/// What is decided about the rows of all ranks in one call, which are numbered from 0.
struct RowFilter::Verdicts {
  std::int64_t first_own = 0;
  std::vector<RowFault> faults;
  /// The rows before `end` are settled, and these among them are accepted.
  std::vector<std::int64_t> accepted;
  std::int64_t end = 0;
  std::optional<std::string> failure;
};

RowFilter::RowFilter(HostCommunicator ranks, int width, const RowRules& rules,
                     const InputRecord& start, const HostRows& pending)
    : ranks_(std::move(ranks)),
      width_(width),
      rules_(rules),
      input_(start),
      times_{start.guard,
             start.skip_bad_rows ? TimeFilter::LateRows::skip : TimeFilter::LateRows::stop},
      holds_rows_(ranks_.value_of(0, !pending.values.empty())),
      held_(ranks_.rank() == 0 ? pending : HostRows{}) {}

InputRecord RowFilter::record() const {
  InputRecord record = input_;
  record.guard = times_.guard;
  return record;
}

bool RowFilter::accept_all(std::int64_t rows, std::span<const double> times) {
  if (holds_rows_) return false;
  const std::vector<double> all = ranks_.joined(std::vector(times.begin(), times.end()));
  if (!std::ranges::all_of(all, is_time)) return false;
  TimeFilter trial = times_;
  const TimeFilter::Outcome outcome =
      trial.apply({all, std::ssize(all)}, {}, [](std::int64_t /*row*/) { return std::string(); });
  if (outcome.end < std::ssize(all) || !outcome.skipped.empty() || !outcome.warnings.empty())
    return false;
  times_ = trial;
  input_.rows += ranks_.sum_of(rows);
  return true;
}

RowFilter::Outcome RowFilter::apply(const HostRows& rows, TimeGuard::Outlook outlook,
                                    const TimeColumn& column, const Diagnostics& diagnostics) {
  HostRows own = std::exchange(held_, {});
  for (std::int64_t i = 0; i < rows.size(width_); ++i) own.append(rows, i, width_);
  Verdicts verdicts = judge_values(own, diagnostics);
  judge_times(own, outlook, column, diagnostics, verdicts);

  Outcome outcome{.failure = verdicts.failure};
  HostRows waiting;
  for (std::int64_t i = 0; i < own.size(width_); ++i) {
    const std::int64_t row = verdicts.first_own + i;
    if (std::ranges::binary_search(verdicts.accepted, row)) outcome.accepted.append(own, i, width_);
    if (row >= verdicts.end && !verdicts.failure) waiting.append(own, i, width_);
  }
  hold(waiting, verdicts.end < std::ssize(verdicts.faults) && !verdicts.failure);
  input_.rows += verdicts.end;
  input_.skipped_rows += verdicts.end - std::ssize(verdicts.accepted);
  missing_ +=
      std::ranges::count(std::span(verdicts.faults).first(verdicts.end), RowFault::missing_value);
  return outcome;
}

RowFilter::Verdicts RowFilter::judge_values(const HostRows& own, const Diagnostics& diagnostics) {
  const auto values_of = [&](std::int64_t i) {
    return std::span(own.values).subspan(i * width_, width_);
  };
  std::vector<RowFault> faults;
  for (std::int64_t i = 0; i < own.size(width_); ++i) {
    const bool lacks_time = !own.times.empty() && !is_time(own.times[i]);
    faults.push_back(lacks_time ? RowFault::missing_value : fault_of(values_of(i), rules_));
  }
  Verdicts verdicts{ranks_.share(std::ssize(faults)).first, ranks_.joined(faults)};
  verdicts.end = std::ssize(verdicts.faults);

  const std::int64_t bad = std::ranges::find_if(verdicts.faults, is_bad) - verdicts.faults.begin();
  if (bad < verdicts.end && !noted_bad_row_) {
    const std::int64_t i = bad - verdicts.first_own;
    const auto describe = input_.skip_bad_rows ? fault_note : fault_error;
    const std::string text =
        shared_text(ranks_, i >= 0 && i < own.size(width_)
                                ? describe(input_.rows + bad + 1, values_of(i), rules_)
                                : "");
    if (input_.skip_bad_rows) {
      diagnostics.note(text);
      noted_bad_row_ = true;
    } else {
      verdicts.end = bad;
      verdicts.failure = text;
    }
  }
  for (std::int64_t row = 0; row < verdicts.end; ++row) {
    if (verdicts.faults[row] == RowFault::none) verdicts.accepted.push_back(row);
  }
  return verdicts;
}

void RowFilter::judge_times(const HostRows& own, TimeGuard::Outlook outlook,
                            const TimeColumn& column, const Diagnostics& diagnostics,
                            Verdicts& verdicts) {
  const std::vector<double> all = ranks_.joined(own.times);
  if (all.empty()) return;
  const std::vector<std::int64_t> rows = std::exchange(verdicts.accepted, {});
  std::vector<double> times;
  for (const std::int64_t row : rows) times.push_back(all[row]);
  const TimeFilter::Outcome outcome = times_.apply(
      {times, std::ssize(times), outlook.ended || verdicts.failure, INFINITY, outlook.overdue},
      column, [&](std::int64_t i) { return "row " + std::to_string(input_.rows + rows[i] + 1); });
  for (const std::string& warning : outcome.warnings) diagnostics.warn(warning);
  for (std::int64_t i = 0; i < outcome.end; ++i) {
    if (!std::ranges::binary_search(outcome.skipped, i)) verdicts.accepted.push_back(rows[i]);
  }
  if (outcome.end == std::ssize(rows)) return;
  verdicts.end = rows[outcome.end];
  verdicts.failure = outcome.failure;
}

void RowFilter::hold(const HostRows& own, bool any) {
  holds_rows_ = any;
  if (!any) return;
  std::vector<int> labels = own.labels;
  if (ranks_.max_of(!labels.empty())) labels.resize(own.size(width_), -1);
  HostRows all{ranks_.joined(own.values), ranks_.joined(labels), ranks_.joined(own.times)};
  if (ranks_.rank() == 0) held_ = std::move(all);
}

void RowFilter::require_few_missing() const {
  if (!input_.skip_bad_rows) shoal::require_few_missing(missing_, input_.rows);
}

}  // namespace shoal::detail
