// Reads the logs of Zeek, which declare their columns in comments above the rows.

#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/text/layout.hpp"

namespace shoal::io {

bool is_zeek(std::string_view sample) {
  return content(first_line(sample)) == "#separator \\x09" &&
         sample.find("\n#fields\t") != std::string::npos;
}

std::optional<TextLayout> read_zeek_head(TextHead& head, const MissingValues& missing) {
  TextLayout layout{.scanner = {'\t', Quoting::none}, .missing = missing, .unset = "-"};
  std::vector<std::string> types;
  for (std::string_view line; (line = head.peek_line()).starts_with('#'); head.skip(line)) {
    const std::string text = std::string(content(line)) + '\n';
    Record record;
    layout.scanner.record(text, record);
    std::vector<std::string> items;
    for (const Cell& cell : std::span(record.cells).subspan(1)) items.emplace_back(cell.text);
    if (record.cells[0].text == "#fields") layout.names = items;
    if (record.cells[0].text == "#types") types = items;
    if (record.cells[0].text == "#unset_field" && !items.empty()) layout.unset = items[0];
  }
  if (layout.names.empty()) throw DataError(head.name() + ": Zeek's #fields names no columns");
  require_column_limit(head.name(), layout.names.size());
  // A port is written as a number, but names a service.
  types.resize(layout.names.size(), "double");
  for (const std::string& type : types) {
    layout.numeric.push_back(type == "count" || type == "int" || type == "double" ||
                             type == "interval" || type == "time");
  }
  layout.has_types = true;
  layout.sample = std::make_unique<const std::string>(head.peek_sample());
  if (layout.sample->empty()) return std::nullopt;
  for (SampleRow& row : split_sample(layout.scanner, *layout.sample, head.line())) {
    if (!layout.is_comment(row) && row.fits(layout.width())) layout.rows.push_back(std::move(row));
  }
  return layout;
}

}  // namespace shoal::io
