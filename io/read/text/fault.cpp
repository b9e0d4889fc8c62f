#include "read/text/fault.hpp"

#include <shoal/io/messages.hpp>

namespace shoal::io {

std::string explain(Fault fault, const Record& record, const TextLayout& layout,
                    const FileSchema& schema) {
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
  if (fault.kind == Kind::missing) return cell + "the value is missing";
  if (fault.kind == Kind::range) return cell + excerpt(text) + " is out of range";
  if (fault.among_dates) return cell + excerpt(text) + " is not an ISO 8601 date";
  for (const char decimal : {'.', ','}) {
    if (!layout.is_declared() && parse_number(text, {decimal, true})) {
      return cell + excerpt(text) + " is not written like the numbers in the first rows; " +
             "--decimal . or --decimal , sets the decimal mark";
    }
  }
  return cell + excerpt(text) + " is not a number";
}

}  // namespace shoal::io
