#include "read/text/fault.hpp"

#include <shoal/io/messages.hpp>
#include "read/advice.hpp"

namespace shoal::io {

std::string explain(Fault fault, const Record& record, const TextLayout& layout,
                    const FileSchema& schema, const Selection& selection) {
  using Kind = Fault::Kind;
  if (fault.kind == Kind::empty) return ": every cell is empty";
  if (fault.kind == Kind::totals) return ": it is a row of totals";
  if (fault.kind == Kind::quote) return ": a quote is not closed where its cell ends";
  if (fault.kind == Kind::width) {
    const std::string line = ": " + excerpt(content(record.text));
    if (record.cells.empty()) return line + " is no valid sparse row";
    const bool more = record.filled() > layout.width();
    return line + " has " + counted(more ? record.filled() : std::ssize(record.cells), "cell") +
           ", but the table has " + counted(layout.width(), "column") +
           (more && layout.scanner.delimiter() == ',' ? " (a comma within a cell needs quotes)"
                                                      : "");
  }
  const std::string_view text = trimmed(record.cells[fault.column].text);
  const std::string cell = ", column " + schema.title(fault.column) + ": ";
  if (fault.kind == Kind::missing || fault.kind == Kind::listed) {
    return cell + "the value is missing";
  }
  if (fault.kind == Kind::long_label) return cell + long_label(text);
  if (fault.kind == Kind::range) return cell + excerpt(text) + " is out of range";
  if (fault.column != selection.time || !selection.dates) {
    return cell + excerpt(text) +
           (classify(text).is_number() &&
                    (parse_number(text, {'.', true}) || parse_number(text, {',', true}))
                ? " is not written like the numbers in the first rows"
                : " is not a number");
  }
  std::string date(text);
  for (const int k : selection.time_parts) date += " " + std::string(trimmed(record.cells[k].text));
  return cell + excerpt(date) +
         (selection.time_format.empty()
              ? " is not an ISO 8601 date"
              : " is not a date in the format " + shell_word(selection.time_format));
}

std::string long_label(std::string_view label) {
  return "the label " + excerpt(label) + " has " + counted(std::ssize(label), "byte") +
         ", which is over the limit of " + grouped(max_label_bytes);
}

}  // namespace shoal::io
