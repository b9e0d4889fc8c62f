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

std::string off_globe_text(std::int64_t number, std::span<const double> row, Sphere sphere) {
  std::ostringstream text;
  text << "row " << number << ": latitude " << row[sphere.latitude] << ", longitude "
       << row[sphere.longitude] << " is not a place on the globe";
  return text.str();
}

std::string complaint(Verdict verdict, double time, double newest, const TimeColumn& column) {
  const std::string start = ": the time " + column.text(time);
  if (verdict == Verdict::ahead) return start + " is far in the future of the rows around it";
  const double lag = newest - time;
  return start + " is " + (column.dates ? fixed(lag, 3) + "s" : column.text(lag)) +
         " behind an earlier row's, " + column.text(newest);
}

}  // namespace

RowFault fault_of(std::span<const double> row, std::optional<Sphere> sphere) {
  if (!std::ranges::all_of(row, [](double x) { return std::abs(x) <= max_coordinate; })) {
    return RowFault::missing_value;
  }
  const bool is_place = !sphere || Sphere::holds(row[sphere->latitude], row[sphere->longitude]);
  return is_place ? RowFault::none : RowFault::off_globe;
}

std::vector<std::int64_t> drop_faulty_rows(std::vector<double>& values, int columns,
                                           std::optional<Sphere> sphere) {
  std::vector<std::int64_t> dropped;
  std::size_t end = 0;
  for (std::int64_t i = 0; i < std::ssize(values) / columns; ++i) {
    const auto row = std::span(values).subspan(i * columns, columns);
    if (fault_of(row, sphere) != RowFault::none) {
      dropped.push_back(i);
      continue;
    }
    if (!dropped.empty()) std::ranges::copy(row, &values[end]);
    end += columns;
  }
  values.resize(end);
  return dropped;
}

std::string off_globe_note(std::int64_t number, std::span<const double> row, Sphere sphere) {
  return "skipped " + off_globe_text(number, row, sphere);
}

std::string off_globe_error(std::int64_t number, std::span<const double> row, Sphere sphere) {
  return off_globe_text(number, row, sphere) +
         "; pass --skip-bad-rows, or `stream --metric euclidean` if these are no degrees";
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
  for (std::int64_t& row = outcome.end; row < rows.count; ++row) {
    const std::span<const double> ahead = rows.times.subspan(row);
    outcome.reached_until = ahead.front() > rows.until &&
                            TimeGuard(guard).judge(ahead, rows.ended) == Verdict::accepted;
    if (outcome.reached_until) break;
    const Verdict verdict = guard.judge(ahead, rows.ended);
    if (verdict == Verdict::accepted) continue;
    if (verdict == Verdict::undecided) break;
    const auto text = [&] {
      return name_row(row) + complaint(verdict, ahead.front(), guard.newest, column);
    };
    if (!skips(verdict)) {
      outcome.reversed = verdict == Verdict::reversed;
      outcome.failure =
          text() +
          (outcome.reversed
               ? "; the times run backwards, so sort the rows oldest first"
               : "; sort the rows oldest first, raise --max-lateness, or pass --skip-bad-rows");
      break;
    }
    if (!std::exchange(verdict == Verdict::ahead ? warned_of_ahead : warned_of_late, true)) {
      outcome.warnings.push_back("skipped " + text());
    }
    outcome.skipped.push_back(row);
  }
  return outcome;
}

}  // namespace shoal
