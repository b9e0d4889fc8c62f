#include "read/text/sample.hpp"

#include <algorithm>
#include <shoal/errors.hpp>

#include "read/source.hpp"

namespace shoal::io {
namespace {

/// A slow pipe is not kept waiting for a whole sample, nor is a wide table's read in full.
constexpr std::chrono::seconds sample_wait{2};
constexpr int enough_lines = 10;

bool may_be_row(std::string_view line) {
  return !line.starts_with('#') && std::any_of(line.begin(), line.end(), is_digit);
}

}  // namespace

std::string place(const std::string& input, std::int64_t line) {
  return input + ", line " + std::to_string(line);
}

void fail_long_line(const std::string& input, std::int64_t line) {
  throw DataError(place(input, line) + ": the line is longer than the limit of " +
                  std::to_string(max_line_bytes >> 20U) + " MiB, or a quote in it is never closed");
}

TextHead::TextHead(ByteStream& stream) : stream_(&stream) {
  if (stream.peek(byte_order_mark.size()) == byte_order_mark) stream.skip(byte_order_mark.size());
}

std::string_view TextHead::peek_lines(int count) {
  const auto deadline = std::chrono::steady_clock::now() + sample_wait;
  std::size_t length = 0;
  int lines = 0;
  int rows = 0;
  for (std::size_t wanted = 1U << 12U;;) {
    const std::string_view bytes = stream_->peek_some(wanted).substr(0, wanted);
    const bool short_read = bytes.size() < wanted;
    const bool last = short_read && stream_->ended();
    const std::string_view text = last ? bytes : whole_lines(bytes);
    while (length < text.size()) {
      const std::string_view line = first_line(text.substr(length));
      length += line.size();
      rows += may_be_row(line) ? 1 : 0;
      if (++lines == count || (length >= sample_bytes && lines >= enough_lines)) {
        return text.substr(0, length);
      }
    }
    const bool slow = short_read && std::chrono::steady_clock::now() > deadline;
    if (last || (slow && rows >= enough_lines)) return text;
    if (bytes.size() - length > max_line_bytes) fail_long_line(name(), line_ + lines);
    if (!short_read) wanted = std::min(2 * wanted, length + max_line_bytes + 1);
  }
}

std::string_view TextHead::peek_line() { return peek_lines(1); }

std::string TextHead::peek_sample() {
  std::string sample(peek_lines(sample_rows));
  if (!sample.empty() && !is_line_break(sample.back())) sample += '\n';
  return sample;
}

void TextHead::skip(std::string_view lines) {
  line_ += count_lines(lines);
  // The sample's last line break may be one that the input lacks.
  stream_->skip(stream_->peek(lines.size()).size());
}

SampleRow::SampleRow(const Scanner& scanner, std::string_view text, std::int64_t line)
    : line(line) {
  scanner.record(text, *this);
  classify_cells();
}

void SampleRow::classify_cells() {
  numbers = 0;
  readings.clear();
  readings.reserve(cells.size());
  for (const Cell& cell : cells) {
    readings.push_back(classify(cell.text));
    numbers += readings.back().is_number() ? 1 : 0;
  }
}

std::vector<SampleRow> split_sample(const Scanner& scanner, std::string_view sample,
                                    std::int64_t first_line) {
  std::vector<SampleRow> rows;
  for (std::int64_t line = first_line; !sample.empty();) {
    SampleRow row(scanner, sample, line);
    sample.remove_prefix(row.text.size());
    line += count_lines(row.text);
    const bool empty = row.state == Record::State::whole && row.filled() == 0;
    if (!empty && !content(row.text).empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace shoal::io
