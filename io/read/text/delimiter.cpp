// Detects the delimiter by splitting the sample with each candidate, and comparing the results.

#include <algorithm>
#include <cctype>
#include <map>
#include <shoal/errors.hpp>
#include <tuple>

#include <shoal/io/messages.hpp>
#include "read/text/layout.hpp"

namespace shoal::io {
namespace {

constexpr std::string_view usual_delimiters = "\t;|,";

/// Tells whether a row can vote on the number of columns.
bool shows_shape(const SampleRow& row) {
  return row.state == Record::State::whole && row.numbers > 0 && !row.text.starts_with("# ");
}

/// Measures how well a delimiter explains a sample. It counts digits rather than numbers, so that
/// cutting a number in two at its decimal comma gains nothing.
struct DelimiterEvidence {
  explicit DelimiterEvidence(const SampleSplit& split) {
    for (const SampleRow& row : split.rows) {
      header = header || (rows == 0 && split.names_columns(row));
      if (!split.is_typical(row)) continue;
      ++rows;
      for (std::size_t k = 0; k < row.cells.size(); ++k) add(row.cells[k], row.readings[k]);
    }
  }

  void add(const Cell& cell, const Reading& reading) {
    const std::string_view text = trimmed(cell.text);
    if (reading.is_number() && text.find(' ') == std::string_view::npos) {
      digits += std::count_if(text.begin(), text.end(), is_digit);
    } else if (reading.is_text()) {
      ++words;
      const bool unsplit = text.find_first_of(usual_delimiters) != std::string_view::npos;
      unsplit_words += unsplit && cell.quote == 0 ? 1 : 0;
    }
  }

  bool header = false;
  std::int64_t rows = 0;
  std::int64_t digits = 0;
  std::int64_t words = 0;
  std::int64_t unsplit_words = 0;  ///< those that hold another delimiter
};

/// Tells whether spaces beat the best other delimiter. They are common in text cells, so they need
/// stronger evidence.
bool spaces_win(const SampleSplit& by_spaces, const SampleSplit& by_other) {
  const DelimiterEvidence spaces(by_spaces);
  const DelimiterEvidence other(by_other);
  if (by_spaces.width < 2 || spaces.digits <= other.digits) return false;
  if (by_other.scanner.delimiter() != '\t') {
    return spaces.words == 0 || (!other.header && spaces.unsplit_words == 0);
  }
  return spaces.rows > other.rows || (!other.header && spaces.words == 0);
}

}  // namespace

SampleSplit::SampleSplit(char delimiter, std::string_view sample, std::int64_t first_line,
                         const MissingValues& missing)
    : scanner(delimiter, Quoting::csv), rows(split_sample(scanner, sample, first_line)) {
  for (SampleRow& row : rows) {
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      if (row.readings[k].is_text() && missing.has_text(row.cells[k].text)) row.readings[k] = {};
    }
  }
  // The rows vote on the number of cells. Each number is a vote, so that lines of "key,value" above
  // a table do not outvote it. But a line's votes are capped, so that two rows which ran together
  // do not either.
  std::map<int, int> votes;
  int most = 0;
  for (const SampleRow& row : rows) {
    if (!shows_shape(row)) continue;
    const auto size = static_cast<int>(row.cells.size());
    constexpr int most_votes = 2;
    const int total = votes[size] += std::min(row.numbers, most_votes);
    if (total > most) std::tie(most, cells) = std::pair(total, size);
  }
  std::vector<int> numbers(cells);
  std::vector<int> words(cells);
  for (const SampleRow& row : rows) {
    if (!is_typical(row)) continue;
    width = std::max(width, row.filled());
    for (int k = 0; k < cells; ++k) {
      numbers[k] += row.readings[k].is_number() ? 1 : 0;
      words[k] += row.readings[k].is_text() ? 1 : 0;
    }
  }
  for (int k = 0; k < cells; ++k) numeric.push_back(numbers[k] > 0 && numbers[k] >= words[k]);
}

bool SampleSplit::is_typical(const SampleRow& row) const {
  return shows_shape(row) && std::ssize(row.cells) == cells;
}

bool SampleSplit::names_columns(const SampleRow& row) const {
  if (!row.fits(std::clamp(row.filled(), width, cells))) return false;
  int columns = 0;
  int names = 0;
  bool word = false;
  for (int k = 0; k < width; ++k) {
    const bool empty = trimmed(row.cells[k].text).empty();
    // pandas and R give their index no name.
    if (!numeric[k] || (k == 0 && empty)) continue;
    if (row.readings[k].is_number()) return false;
    ++columns;
    names += empty ? 0 : 1;
    word = word || row.readings[k].is_text();
  }
  return word && 2 * names > columns;
}

std::optional<char> given_delimiter(const ReadOptions& options) {
  const std::string& text = options.delimiter;
  if (text.empty()) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return blanks;
  if (text.size() > 1 || std::isalnum(static_cast<unsigned char>(text[0])) != 0 ||
      text.find_first_of("\".+-#\r\n") == 0) {
    throw InvalidArgument(
        "--delimiter takes tab, space, or one character that is no part of a "
        "number, not " +
        excerpt(text));
  }
  return text[0];
}

SampleSplit split_best(std::string_view sample, std::int64_t first_line,
                       const ReadOptions& options) {
  const MissingValues missing(options.missing);
  if (const auto delimiter = given_delimiter(options)) {
    return {*delimiter, sample, first_line, missing};
  }
  const auto holds = [&](char c) { return sample.find(c) != std::string_view::npos; };
  std::optional<SampleSplit> best;
  std::tuple<bool, bool, std::int64_t> best_score;
  for (const char delimiter : usual_delimiters) {
    // Decimal commas go with a comma as the delimiter only inside quotes.
    if (!holds(delimiter) || (options.decimal == std::string{delimiter} && !holds('"'))) continue;
    SampleSplit split(delimiter, sample, first_line, missing);
    const DelimiterEvidence evidence(split);
    // A title may pass for a header, so rows of nothing but numbers count for more.
    const std::tuple score(evidence.words == 0, evidence.header, evidence.digits);
    if (split.cells < 2 || (best && score <= best_score)) continue;
    best = std::move(split);
    best_score = score;
  }
  if (best && !holds(' ') && !holds('\t')) return std::move(*best);
  SampleSplit by_spaces(blanks, sample, first_line, missing);
  return !best || spaces_win(by_spaces, *best) ? std::move(by_spaces) : std::move(*best);
}

}  // namespace shoal::io
