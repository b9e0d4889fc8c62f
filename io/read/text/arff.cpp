// Reads ARFF, the format of Weka and MOA: declared attributes, and then dense or sparse rows.

#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/dates/date_format.hpp"
#include "read/text/layout.hpp"

namespace shoal::io {
namespace {

bool has_keyword(std::string_view line, std::string_view keyword) {
  return folded(line.substr(0, keyword.size())) == keyword;
}

bool is_blank_or_comment(std::string_view line) { return line.empty() || line[0] == '%'; }

/// Takes the word or quoted text at the front of `text`, which ends in a line break. A word ends at
/// any of `stops`. Returns nothing if a quote is not closed.
std::optional<Cell> take_token(std::string_view& text, std::string_view stops) {
  text.remove_prefix(text.find_first_not_of(" \t"));
  const char quote = text[0] == '"' || text[0] == '\'' ? text[0] : '\0';
  std::size_t length = quote != 0 ? 1 : 0;
  for (; !is_line_break(text[length]); ++length) {
    if (quote != 0 ? text[length] == quote : stops.find(text[length]) != std::string::npos) break;
    if (quote != 0 && text[length] == '\\' && !is_line_break(text[length + 1])) ++length;
  }
  if (quote != 0 && text[length] != quote) return std::nullopt;
  const Cell token{quote != 0 ? text.substr(1, length - 1) : text.substr(0, length), quote};
  text.remove_prefix(text.find_first_not_of(" \t", quote != 0 ? length + 1 : length));
  return token;
}

/// Adds the column that `declaration`, the rest of an @attribute line, declares.
void add_attribute(const std::string& declaration, const TextHead& head, TextLayout& layout) {
  std::string_view rest = declaration;
  const auto name = take_token(rest, " \t{");
  const bool nominal = name && rest.starts_with('{');
  if (nominal) rest.remove_prefix(1);
  const auto word = take_token(rest, nominal ? ",}" : " \t%[");
  const std::string type = word ? folded(word->text) : "";
  const bool numeric = !nominal && (type == "numeric" || type == "real" || type == "integer");
  if (!name || !word || !(nominal || numeric || type == "string" || type == "date")) {
    throw DataError(place(head.name(), head.line()) + ": " + excerpt(content(declaration)) +
                    " is no numeric, nominal, string or date attribute");
  }
  layout.names.emplace_back(trimmed(layout.scanner.unescaped(*name)));
  layout.numeric.push_back(numeric);
  const auto pattern = !nominal && type == "date" ? take_token(rest, " \t%") : std::nullopt;
  layout.date_formats.push_back(pattern ? format_from_java(layout.scanner.unescaped(*pattern))
                                        : "");
  layout.implied.push_back(nominal ? layout.scanner.unescaped(*word) : numeric ? "0" : "?");
  require_column_limit(head.name(), layout.names.size());
}

void read_declarations(TextHead& head, TextLayout& layout) {
  constexpr std::string_view attribute = "@attribute";
  for (bool data = false; !data;) {
    const std::string_view whole = head.peek_line();
    const std::string_view line = content(whole);
    if (whole.empty()) throw DataError(head.name() + ": the ARFF header ends without @data");
    data = has_keyword(line, "@data") && !layout.names.empty();
    if (has_keyword(line, attribute)) {
      add_attribute(std::string(line.substr(attribute.size())) + '\n', head, layout);
    } else if (!data && !is_blank_or_comment(line) && !has_keyword(line, "@relation")) {
      throw DataError(place(head.name(), head.line()) + ": " + excerpt(line) +
                      " stands where ARFF has an @attribute");
    }
    head.skip(whole);
  }
}

}  // namespace

bool is_arff(std::string_view sample) {
  while (!sample.empty() && is_blank_or_comment(content(first_line(sample)))) {
    sample.remove_prefix(first_line(sample).size());
  }
  return has_keyword(trimmed(sample), "@relation");
}

std::optional<TextLayout> read_arff_head(TextHead& head, const MissingValues& missing) {
  TextLayout layout{.scanner = {',', Quoting::arff}, .missing = missing, .has_types = true};
  read_declarations(head, layout);
  layout.sample = std::make_unique<const std::string>(head.peek_sample());
  if (layout.sample->empty()) return std::nullopt;
  for (const char delimiter : {',', blanks}) {
    const Scanner scanner(delimiter, Quoting::arff);
    // A sparse row becomes as wide as the table, however short it is, so the sample is limited.
    const std::size_t most_rows = 1 + sample_bytes / layout.names.size();
    for (SampleRow& row : split_sample(scanner, *layout.sample, head.line())) {
      expand_sparse_row(layout, row);
      if (layout.is_comment(row) || !row.fits(layout.width())) continue;
      row.classify_cells();
      layout.rows.push_back(std::move(row));
      layout.scanner = scanner;
      if (layout.rows.size() == most_rows) break;
    }
    if (!layout.rows.empty()) break;
  }
  return layout;
}

void expand_sparse_row(const TextLayout& layout, Record& record) {
  std::string_view rest = record.text.substr(record.text.find_first_not_of(" \t"));
  if (!layout.is_arff() || !rest.starts_with('{')) return;
  std::vector<Cell> cells;
  for (const std::string& text : layout.implied) cells.push_back({text});
  record.cells.clear();
  record.state = Record::State::whole;
  do {
    rest.remove_prefix(1);
    const auto index = take_token(rest, " \t,}");
    if (index && index->text.empty() && rest.starts_with('}')) break;
    const auto value = take_token(rest, ",}");
    if (!index || !value || value->text.empty()) return;
    const auto column = parse_count(index->text);
    if (!column || *column >= cells.size()) return;
    cells[*column] = *value;
  } while (rest.starts_with(','));
  if (rest.starts_with('}') && is_blank_or_comment(content(rest.substr(1))))
    record.cells = std::move(cells);
}

}  // namespace shoal::io
