#include "read/text/sample.hpp"

#include <algorithm>
#include <shoal/errors.hpp>

#include "read/decoder.hpp"

namespace shoal::io {
namespace {

/// The sample ends early for a slow pipe or a wide table, once it has `enough_lines`.
constexpr std::chrono::seconds sample_wait{2};
constexpr int enough_lines = 10;

bool may_be_row(std::string_view line) {
  return !line.starts_with('#') && !line.starts_with('%') &&
         std::any_of(line.begin(), line.end(), is_digit);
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

std::string_view TextHead::peek_lines(bool sample) {
  const auto deadline = std::chrono::steady_clock::now() + sample_wait;
  std::size_t length = 0;
  int lines = 0;
  int rows = 0;
  for (std::size_t wanted = 0;;) {
    const std::string_view bytes = stream_->peek_some(wanted);
    const std::string_view text =
        stream_->ended() && !stream_->was_cut() ? bytes : whole_lines(bytes);
    for (; length < text.size(); ++lines) {
      const std::string_view line = first_line(text.substr(length));
      if (line.size() > max_line_bytes) fail_long_line(name(), line_ + lines);
      length += line.size();
      rows += may_be_row(line) ? 1 : 0;
      if (!sample || rows == sample_rows || (length >= sample_bytes && lines >= enough_lines)) {
        return text.substr(0, length);
      }
    }
    const bool slow = bytes.size() < wanted && std::chrono::steady_clock::now() > deadline;
    if (stream_->ended() || (slow && rows >= enough_lines)) return text;
    if (bytes.size() - length > max_line_bytes) fail_long_line(name(), line_ + lines);
    constexpr unsigned first_peek = 1U << 12U;
    wanted = std::clamp<std::size_t>(2 * bytes.size(), first_peek, length + max_line_bytes + 1);
  }
}

std::string_view TextHead::peek_line() { return peek_lines(false); }

bool TextHead::ends_with(std::string_view sample) {
  return stream_->peek(sample.size() + 1).size() <= sample.size();
}

std::string TextHead::peek_sample() {
  std::string sample(peek_lines(true));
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
