#include <algorithm>

#include "read/formats.hpp"
#include "read/text/row_parser.hpp"
#include "read/text/slices.hpp"
#include "read/text/time_column.hpp"

namespace shoal::io {
namespace {

class TextDecoder : public Decoder {
 public:
  TextDecoder(std::unique_ptr<ByteStream> stream, TextLayout layout, std::int64_t line,
              const ReadOptions& options, Reopen reopen)
      : stream_(std::move(stream)),
        layout_(std::move(layout)),
        options_(options),
        reopen_(std::move(reopen)),
        line_(line) {
    schema = {stream_->name(), layout_.names};
    notes = layout_.notes;
  }

  std::vector<ColumnProfile> profile() override {
    std::vector<ColumnProfile> profiles(layout_.width());
    for (int k = 0; k < layout_.width(); ++k) {
      ColumnProfile& profile = profiles[k];
      for (const SampleRow& row : layout_.rows) {
        const Reading& reading = row.readings[k];
        if (reading.is_number()) {
          profile.numbers.push_back(reading.value);
        } else {
          ++(reading.is_text() && !layout_.is_gap(row.cells[k].text) ? profile.words
                                                                     : profile.missing);
        }
      }
      // A column that may hold measurements counts as numeric, so that text or gaps in it are
      // reported and it is not silently left out. That is a column with a fair share of numbers, or
      // with a name and no value so far.
      const auto numbers = std::ssize(profile.numbers);
      const auto words = profile.words;
      constexpr int most_words_per_number = 4;
      const bool likely = numbers > 0 ? words <= most_words_per_number * numbers
                                      : words == 0 && !layout_.names[k].empty();
      profile.numeric = layout_.numeric[k] || (likely && !layout_.has_types);
    }
    return profiles;
  }

  void settle_times(Selection& selection, const std::string& given, bool is_first) override {
    TimeColumnSurvey(layout_, schema, selection, reopen_).settle(selection, given, is_first, notes);
  }

  void select(const Selection& selection) override {
    const NumberStyle style =
        options_.decimal.empty()
            ? settle_number_style(layout_, schema,
                                  selection.dates ? selection.columns : selection.decoded())
            : NumberStyle{options_.decimal[0], true, true};
    if (style.decimal == ',' && options_.decimal.empty()) {
      notes.push_back(schema.input + ": the decimal mark is a comma");
    }
    parser_.emplace(layout_, schema, selection, style, options_);
    for (const Record& row : layout_.rows) row_bytes_ += row.text.size();
    row_bytes_ /= std::max<std::size_t>(layout_.rows.size(), 1);
    layout_.rows = {};
    // In ARFF, a sparse row of three bytes becomes a value for each column, so blocks are smaller.
    const std::size_t growth = layout_.is_arff() ? 1 + selection.columns.size() / 16 : 1;
    block_bytes_ = std::max<std::size_t>(options_.block_bytes / growth, 1);
  }

  /// The number of rows in a block varies, so a rank's share is made of several blocks to even it
  /// out.
  void split(std::int64_t bytes, std::int64_t share_rows) override {
    constexpr std::size_t blocks = 4;
    block_bytes_ = std::min(block_bytes_, 1 + row_bytes_ * share_rows / blocks);
    size_ = bytes;
    next_ = {.begin = static_cast<std::int64_t>(stream_->offset()), .line = line_};
  }

  bool pass() override {
    if (next_.begin >= *size_) return false;
    next_ = {.begin = next_end()};
    return true;
  }

  bool fetch(Block& block) override {
    if (size_) {
      block.slice = {next_.begin, next_end(), next_.line};
      return pass();
    }
    std::string& text = block.bytes;
    std::size_t size = rest_.size();
    std::size_t whole = 0;
    block.ends_in_line = false;
    text.replace(0, size, rest_);
    while (whole == 0) {
      if (size > max_line_bytes) fail_long_line(schema.input, line_);
      // A record that outgrows the block doubles it, so that it is not scanned too often.
      text.resize(std::clamp(2 * size, block_bytes_, max_line_bytes + 1));
      const std::size_t got = stream_->read_some(&text[size], text.size() - size);
      size += got;
      if (size < text.size() && stream_->ended()) {
        if (stream_->was_cut())
          size = layout_.scanner.whole_records(whole_lines({text.data(), size})).size();
        if (size == 0) return false;
        block.ends_in_line = !is_line_break(text[size - 1]);
        if (block.ends_in_line) text[size++] = '\n';
        whole = size;
      } else if (got > 0) {
        whole = layout_.scanner.whole_records(whole_lines({text.data(), size})).size();
      }
    }
    rest_.assign(text, whole, size - whole);
    text.resize(whole);
    block.first = std::exchange(line_, line_ + count_lines(text));
    return true;
  }

  [[nodiscard]] double progress() const override {
    return size_ ? static_cast<double>(next_.begin) / static_cast<double>(*size_)
                 : stream_->progress();
  }

  void decode(const Block& block, ParsedBlock& parsed) const override {
    if (!size_) return parse(block, parsed);
    parsed.asked = block.slice;
    Block whole{.first = block.slice.line};
    try {
      parsed.found = read_slice(*stream_, *size_, layout_.scanner, block.slice, whole);
    } catch (const Error&) {
      whole.bytes.clear();
      parsed.error = std::current_exception();
    }
    parse(whole, parsed);
  }

 private:
  void parse(const Block& block, ParsedBlock& parsed) const {
    parser_->parse(block, parsed);
    parsed.chunk.ends_in_line = block.ends_in_line && !parsed.error;
  }

  [[nodiscard]] std::int64_t next_end() const {
    return std::min(next_.begin + static_cast<std::int64_t>(block_bytes_), *size_);
  }

  std::unique_ptr<ByteStream> stream_;
  TextLayout layout_;
  const ReadOptions& options_;
  Reopen reopen_;
  std::optional<RowParser> parser_;
  std::size_t block_bytes_ = 0;
  std::string rest_;  ///< the start of the record that the last block cut
  std::int64_t line_;
  std::size_t row_bytes_ = 0;         ///< the mean length of the sample's rows
  std::optional<std::int64_t> size_;  ///< set if the file is split among ranks
  FileSlice next_;
};

}  // namespace

std::unique_ptr<Decoder> open_text(std::unique_ptr<ByteStream> stream, const ReadOptions& options,
                                   Reopen reopen) {
  TextHead head(*stream);
  for (std::int64_t i = 0; i < options.skip_lines.value_or(0) && !head.peek_line().empty(); ++i) {
    head.skip(head.peek_line());
  }
  std::string sample = head.peek_sample();
  std::optional<TextLayout> layout;
  if (is_arff(sample)) {
    layout = read_arff_head(head, MissingValues(options.missing));
  } else if (is_zeek(sample)) {
    layout = read_zeek_head(head, MissingValues(options.missing));
  } else {
    layout = read_delimited_head(head, std::move(sample), options);
  }
  if (!layout) return nullptr;
  return std::make_unique<TextDecoder>(std::move(stream), std::move(*layout), head.line(), options,
                                       std::move(reopen));
}

}  // namespace shoal::io
