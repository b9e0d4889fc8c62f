#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/limits.hpp>
#include <shoal/row_rules.hpp>
#include <shoal/text.hpp>
#include <sstream>
#include <utility>

namespace shoal {
namespace {

using Verdict = TimeGuard::Verdict;

std::string fault_text(std::int64_t number, std::span<const double> row, const RowRules& rules) {
  const RowFault fault = fault_of(row, rules);
  std::ostringstream text;
  text << "row " << number << ": ";
  if (fault == RowFault::off_globe) {
    text << "latitude " << row[rules.sphere->latitude] << ", longitude "
         << row[rules.sphere->longitude] << " is not a place on the globe";
  } else if (fault == RowFault::bad_weight) {
    text << "the weight " << row.back() << " is not from 0 to " << max_weight;
  } else {
    text << "all its values are 0, so it has no direction";
  }
  return text.str();
}

std::string complaint(Verdict verdict, double time, double newest, const TimeColumn& column) {
  const std::string start = ": the time " + column.text(time);
  if (verdict == Verdict::ahead) return start + " is far in the future of the rows around it";
  return start + " is " + column.duration_text(newest - time) + " behind an earlier row's, " +
         column.text(newest);
}

constexpr const char* backwards = "the times run backwards, so pass --sort-by-time";

/// An endless input reminds its user at the first such row, the hundredth, the thousandth and so
/// on.
bool calls_for_warning(std::int64_t count) {
  if (count == 10) return false;
  while (count > 1 && count % 10 == 0) count /= 10;
  return count == 1;
}

}  // namespace

RowFault fault_of(std::span<const double> row, const RowRules& rules) {
  if (!std::ranges::all_of(row, [](double x) { return std::abs(x) <= max_coordinate; })) {
    return RowFault::missing_value;
  }
  const std::optional<Sphere>& sphere = rules.sphere;
  if (sphere && !Sphere::holds(row[sphere->latitude], row[sphere->longitude]))
    return RowFault::off_globe;
  if (rules.weighted && (row.back() < 0 || row.back() > max_weight)) return RowFault::bad_weight;
  const bool is_zero =
      std::ranges::all_of(row.first(rules.direction), [](double x) { return x == 0; });
  return rules.direction > 0 && is_zero ? RowFault::no_direction : RowFault::none;
}

std::vector<std::int64_t> drop_faulty_rows(std::vector<double>& values, int columns,
                                           const RowRules& rules) {
  std::vector<std::int64_t> dropped;
  std::size_t end = 0;
  for (std::int64_t i = 0; i < std::ssize(values) / columns; ++i) {
    const auto row = std::span(values).subspan(i * columns, columns);
    if (fault_of(row, rules) != RowFault::none) {
      dropped.push_back(i);
      continue;
    }
    if (!dropped.empty()) std::ranges::copy(row, &values[end]);
    end += columns;
  }
  values.resize(end);
  return dropped;
}

std::string fault_note(std::int64_t number, std::span<const double> row, const RowRules& rules) {
  return "skipped " + fault_text(number, row, rules);
}

std::string fault_error(std::int64_t number, std::span<const double> row, const RowRules& rules) {
  const bool is_place = fault_of(row, rules) == RowFault::off_globe;
  return fault_text(number, row, rules) + "; pass --skip-bad-rows" +
         (is_place ? ", or see that latitude and longitude are not swapped; `stream --metric "
                     "euclidean` suits numbers that are no degrees"
                   : "");
}

bool are_too_many(std::int64_t skipped, std::int64_t rows) {
  return 100 * skipped > max_skipped_percent * rows;
}

void require_few_missing(std::int64_t missing, std::int64_t rows) {
  if (!are_too_many(missing, rows)) return;
  throw DataError(grouped(missing) + " of " + counted(rows, "row") +
                  " hold a NaN, an infinity or a magnitude over 1e100, which is over " +
                  std::to_string(max_skipped_percent) +
                  "%; leave out the column that has them, or pass --skip-bad-rows");
}

void warn_of_skipped(std::int64_t skipped, std::int64_t rows, const Diagnostics& diagnostics) {
  if (skipped > 0) diagnostics.warn("skipped " + grouped(skipped) + " of " + counted(rows, "row"));
}

TimeFilter::Outcome TimeFilter::apply(const Rows& rows, const TimeColumn& column,
                                      const std::function<std::string(std::int64_t)>& name_row) {
  Outcome outcome;
  const TimeGuard::Outlook outlook{rows.ended, rows.overdue, may_set_back};
  for (std::int64_t& row = outcome.end; row < rows.count; ++row) {
    const std::span<const double> ahead = rows.times.subspan(row);
    outcome.reached_until =
        ahead.front() > rows.until && TimeGuard(guard).judge(ahead, outlook) == Verdict::accepted;
    if (outcome.reached_until) break;
    const double newest = guard.newest;
    const Verdict verdict = guard.judge(ahead, outlook);
    if (verdict == Verdict::accepted) continue;
    if (verdict == Verdict::undecided) break;
    const auto text = [&] {
      return name_row(row) + complaint(verdict, ahead.front(), newest, column);
    };
    if (verdict == Verdict::set_back) {
      outcome.warnings.push_back(text() +
                                 ", and the rows after it go on from there; they are kept, but "
                                 "windows and expiry count them at the later time");
      continue;
    }
    if (!skips(verdict)) {
      outcome.reversed = verdict == Verdict::reversed;
      outcome.failure =
          text() + "; " +
          (outcome.reversed
               ? backwards
               : "start afresh with --sort-by-time, pass --skip-bad-rows to leave late "
                 "rows out, or raise --max-lateness");
      break;
    }
    const std::int64_t count = ++(verdict == Verdict::ahead ? skipped_as_ahead : skipped_as_late);
    greatest_lateness = std::max(greatest_lateness, newest - ahead.front());
    if (calls_for_warning(count)) {
      outcome.warnings.push_back("skipped " + text() +
                                 (count > 1 ? " (" + grouped(count) + " such rows so far)" : ""));
    }
    outcome.skipped.push_back(row);
  }
  return outcome;
}

std::optional<std::string> TimeFilter::final_fault(std::int64_t rows,
                                                   const TimeColumn& column) const {
  if (guard.runs_backwards()) {
    return "rows come up to " + column.duration_text(guard.greatest_lag) + " late: " + backwards;
  }
  if (rows == 0 || late_rows != LateRows::outlast || !are_too_many(skipped_as_late, rows))
    return {};
  return grouped(skipped_as_late) + " of " + counted(rows, "row") + " came late, up to " +
         column.duration_text(greatest_lateness) + " behind, and were skipped, which is over " +
         std::to_string(max_skipped_percent) +
         "%; start afresh with --sort-by-time, pass --skip-bad-rows to leave them out, or raise "
         "--max-lateness";
}

}  // namespace shoal
