#include "read/text/time_column.hpp"

#include <algorithm>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/advice.hpp"
#include "read/dates/date_format.hpp"
#include "read/dates/date_forms.hpp"
#include "read/dates/date_parser.hpp"

namespace shoal::io {
namespace {

std::string format_options(const Texts& formats) {
  std::string text;
  for (const std::string& format : formats) {
    text += (text.empty() ? "--time-format " : " or --time-format ") + shell_word(format);
  }
  return text;
}

bool is_time_of_day(const std::string& format) {
  return has_field(format, "HI") && !has_field(format, "dj");
}

/// Says what the user should know of a format that was recognised.
std::string describe(const std::string& format) {
  std::string text = "the times are read as dates, with " + format_options({format});
  if (format.starts_with("%Y%m")) return text + "; if they are not, pass --time-format number";
  if (is_time_of_day(format)) return text + ", all on one day";
  if (has_field(format, "Yy")) return text;
  return text + ", in the year " + std::to_string(assumed_year) + " since they name none";
}

}  // namespace

void join_cells(std::span<const std::string_view> cells, std::string& text) {
  text.clear();
  for (const std::string_view cell : cells) {
    if (!text.empty()) text += ' ';
    text += trimmed(cell);
  }
}

TimeColumnSurvey::TimeColumnSurvey(const TextLayout& layout, const FileSchema& schema,
                                   const Selection& selection, Reopen reopen)
    : layout_(layout),
      schema_(schema),
      columns_(selection.time_columns()),
      reopen_(std::move(reopen)) {
  for (const SampleRow& row : layout.rows) {
    std::string text = text_of(row);
    if (texts_.empty()) line_ = row.line;
    if (!text.empty()) texts_.push_back(std::move(text));
  }
}

std::string TimeColumnSurvey::text_of(const Record& record) const {
  std::vector<std::string_view> cells;
  for (const int k : columns_) {
    if (layout_.is_gap(record.cells[k].text)) return "";
    cells.push_back(record.cells[k].text);
  }
  std::string text;
  join_cells(cells, text);
  return text;
}

void TimeColumnSurvey::settle(Selection& selection, const std::string& given, bool is_first,
                              std::vector<std::string>& notes) const {
  if (given == times_as_numbers && columns_.size() > 1) {
    throw InvalidArgument("--time takes one column if the times are numbers");
  }
  if (given == times_as_numbers || (!is_first && !selection.dates)) return;
  // A later input may be written in another form.
  if (!given.empty() && (is_first || count_dates(texts_, given) > 0 || texts_.empty())) {
    selection.dates = true;
    selection.time_format = confirm(given);
    return;
  }
  const std::string declared = layout_.is_arff() ? layout_.date_formats[selection.time] : "";
  const std::string& expected = declared.empty() ? selection.time_format : declared;
  const auto format = recognise(expected);
  selection.dates = selection.dates || format || columns_.size() > 1;
  if (!format) return;
  if (is_time_of_day(*format)) refuse_if_day_is_apart();
  if (!format->empty() && *format != expected) {
    notes.push_back(schema_.input + ": " + describe(*format));
  }
  selection.time_format = *format;
}

std::optional<std::string> TimeColumnSurvey::recognise(const std::string& expected) const {
  const std::size_t as_expected = count_dates(texts_, expected);
  if (as_expected == texts_.size() && (as_expected > 0 || !expected.empty())) return expected;
  const auto is_number = [](const std::string& text) { return classify(text).is_number(); };
  const std::size_t numbers = columns_.size() > 1 ? 0 : std::ranges::count_if(texts_, is_number);
  if (2 * as_expected > texts_.size() && expected.empty()) return expected;
  Texts formats = 2 * numbers > texts_.size() ? Texts{} : likely_formats(texts_);
  const std::size_t dates = formats.empty() ? 0 : count_dates(texts_, formats.front());
  if (as_expected >= dates && 2 * as_expected > texts_.size()) return expected;
  if (dates <= numbers) {
    if (std::string packed = packed_format(texts_); !packed.empty()) return packed;
    if (numbers > 0 || texts_.empty()) return std::nullopt;
    fail(
        "is neither a number nor a date in a usual form; choose another --time, or give its "
        "fields as in --time-format '%d/%m/%Y %H:%M'");
  }
  if (formats.size() > 1 && reopen_) narrow(formats);
  if (formats.size() > 1) {
    fail(std::string("does not tell the day from the month, nor do ") +
         (reopen_ ? "the other rows" : "the rows that follow it at once") + "; pass " +
         format_options(formats));
  }
  return formats.front();
}

/// An input in ISO 8601 may stand among others that need --time-format.
std::string TimeColumnSurvey::confirm(const std::string& given) const {
  if (texts_.empty() || count_dates(texts_, given) > 0) return given;
  if (count_dates(texts_, "") > 0) return "";
  Texts formats = likely_formats(texts_);
  if (const std::string packed = packed_format(texts_); !packed.empty()) formats = {packed};
  if (formats.empty() && classify(texts_[0]).is_number()) formats.emplace_back(times_as_numbers);
  fail("does not match " + format_options({given}) +
       (formats.empty() ? "" : "; pass " + format_options(formats)));
}

void TimeColumnSurvey::refuse_if_day_is_apart() const {
  for (int k = 0; k < layout_.width() && !texts_.empty(); ++k) {
    const std::string both = std::string(layout_.rows[0].cells[k].text) + ' ' + texts_[0];
    const Texts formats = likely_formats({both});
    if (formats.empty() || is_time_of_day(formats[0])) continue;
    fail("is a time of day, and column " + schema_.title(k) + " holds the day; pass --time " +
         std::to_string(k + 1) + "," + std::to_string(columns_[0] + 1));
  }
}

void TimeColumnSurvey::narrow(Texts& formats) const {
  const std::unique_ptr<ByteStream> stream = reopen_();
  TextHead head(*stream);
  Record record;
  while (formats.size() > 1) {
    const std::string lines = head.peek_sample();
    if (lines.empty()) return;
    head.skip(lines);
    Texts texts;
    for (std::string_view rest = lines; !rest.empty(); rest.remove_prefix(record.text.size())) {
      layout_.scanner.record(rest, record);
      expand_sparse_row(layout_, record);
      if (!record.fits(layout_.width()) || layout_.is_comment(record)) continue;
      texts.push_back(text_of(record));
    }
    std::size_t most = 0;
    for (const std::string& format : formats) most = std::max(most, count_dates(texts, format));
    std::erase_if(formats, [&](const auto& format) { return count_dates(texts, format) < most; });
  }
}

void TimeColumnSurvey::fail(const std::string& complaint) const {
  throw DataError(place(schema_.input, line_) + (columns_.size() > 1 ? ", columns " : ", column ") +
                  schema_.titles(columns_) + ": " + excerpt(texts_.front()) + " " + complaint);
}

}  // namespace shoal::io
