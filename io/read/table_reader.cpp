#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/limits.hpp>
#include <shoal/row_rules.hpp>

#include <shoal/io/messages.hpp>
#include "read/advice.hpp"
#include "read/read_ahead.hpp"
#include "read/text/fault.hpp"
#include "read/turns.hpp"

namespace shoal::io {
namespace {

ReadOptions validated(ReadOptions options, const std::vector<std::string>& names) {
  [[maybe_unused]] const auto delimiter = given_delimiter(options);
  if (!options.decimal.empty() && options.decimal != "." && options.decimal != ",") {
    throw InvalidArgument("--decimal takes . or , but not " + excerpt(options.decimal));
  }
  if (options.skip_lines.value_or(0) < 0) throw InvalidArgument("--skip-lines cannot be negative");
  if (options.threads < 0) throw InvalidArgument("--threads cannot be negative");
  if (options.block_bytes < 1 || options.block_bytes > max_line_bytes) {
    throw InvalidArgument("block_bytes must be from 1 to " + std::to_string(max_line_bytes));
  }
  const auto is_pipe = [](const std::string& name) { return !locate(name).repeatable; };
  if (options.outlast_bad_rows && std::ranges::any_of(names, is_pipe)) options.skip_bad_rows = true;
  return options;
}

}  // namespace

/// Delivers the parsed blocks in order, numbers their classes and counts their skipped rows. All
/// that depends on the order of rows happens here, on the caller's thread.
class TableReader::Pipeline {
 public:
  Pipeline(const std::vector<std::string>& names, ReadOptions read_options, const ReadSplit& split)
      : limits_losses(!read_options.skip_bad_rows),
        options(validated(std::move(read_options), names)),
        inputs(names, options, split, stop),
        notes(inputs.take_notes()),
        ahead(inputs, stop, options.threads, !split.ranks.alone()) {
    if (!split.ranks.alone()) turns.emplace(split.ranks, ahead);
    for (const std::string& name : options.known_classes) classes.index(name);
    if (!inputs.warning().empty()) warnings.push_back(inputs.warning());
  }

  bool next(Chunk& chunk) {
    while (more && !batch.error) {
      if (!turns && options.patience && !ahead.await(*options.patience)) {
        chunk = {};
        return true;
      }
      more = turns ? turns->next(batch) : ahead.next(batch);
      progress = batch.progress;
      notes.insert(notes.end(), batch.notes.begin(), batch.notes.end());
      number_classes();
      count_rows();
      if (!more && !batch.error) finish();
      if (batch.chunk.input_rows > 0) {
        std::swap(chunk, batch.chunk);
        return true;
      }
    }
    if (batch.error) std::rethrow_exception(batch.error);
    return false;
  }

  const bool limits_losses;
  const ReadOptions options;
  std::atomic<bool> stop = false;
  Inputs inputs;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  Classes classes;
  bool classes_overflowed = false;
  std::int64_t skipped = 0;
  std::string first_reason;
  double progress = 0;

 private:
  void number_classes() {
    std::vector<int> numbers;
    for (const std::string& name : batch.classes.names()) {
      // Text reports such a label with its line, so this is for the other formats.
      if (name.size() > max_label_bytes) {
        fail(input_name(inputs.files()[batch.chunk.input].path) + ": " + long_label(name) +
             "; choose another --label");
        std::rethrow_exception(batch.error);
      }
      numbers.push_back(classes.index(name, max_classes));
      classes_overflowed = classes_overflowed || numbers.back() < 0;
    }
    for (int& label : batch.chunk.labels) label = label < 0 ? label : numbers[label];
  }

  void count_rows() {
    if (!batch.first_comment.empty() && !std::exchange(comment_noted, true)) {
      notes.push_back(batch.first_comment + " is taken as a comment, as are others like it");
    }
    for (std::size_t i = 0; i < batch.chunk.skipped.size(); ++i) {
      if (skipped == 0) first_reason = batch.reasons[0];
      if (skipped++ < std::int64_t{reported_rows} &&
          std::exchange(last_reason, batch.reasons[i]) != batch.reasons[i]) {
        notes.push_back("skipped " + last_reason);
      }
      lost += batch.excused[i] ? 0 : 1;
    }
    gap_rows += batch.gap_rows;
    gaps.resize(std::max(gaps.size(), batch.gaps.size()));
    for (std::size_t k = 0; k < batch.gaps.size(); ++k) gaps[k] += batch.gaps[k];
    rows += batch.chunk.input_rows;
  }

  /// Names the columns whose gaps cost too many rows, with a --columns that does without them. The
  /// result is empty if there is no such choice.
  [[nodiscard]] std::string advise_on_gaps() const {
    const Selection& selection = inputs.selection();
    if (gaps.empty() || selection.is_for_model) return "";
    std::vector<int> kept = selection.columns;
    kept.resize(gaps.size());
    const std::vector<int> gappy = take_gappy_columns(kept, gaps, lost - gap_rows, rows);
    if (kept.empty() || gappy.empty()) return "";
    return "; most gaps are in " + inputs.schema().titles(gappy) + ", so pass " +
           columns_option(kept, inputs.schema());
  }

  /// Does the same for columns that cost most rows, as those may whose gaps are excused.
  [[nodiscard]] std::string advise_on_empty_columns() const {
    const Selection& selection = inputs.selection();
    std::vector<int> kept;
    std::vector<int> empty;
    for (std::size_t k = 0; k < gaps.size(); ++k) {
      (2 * gaps[k] > rows ? empty : kept).push_back(selection.columns[k]);
    }
    if (kept.empty() || empty.empty() || selection.is_for_model) return "";
    return "most rows lack " + inputs.schema().titles(empty) + ", so only " +
           grouped(rows - skipped) + " of " + counted(rows, "row") + " can be used; pass " +
           columns_option(kept, inputs.schema()) + " or --skip-bad-rows";
  }

  void finish() {
    const std::string first = " (the first: " + first_reason + ")";
    if (rows == 0) {
      fail(inputs.name() + " has no rows");
    } else if (skipped == rows) {
      fail(inputs.name() + " has no row that can be used" + first + advise_on_gaps());
    } else if (limits_losses && are_too_many(lost, rows)) {
      const std::string advice = advise_on_gaps();
      fail(grouped(skipped) + " of " + counted(rows, "row") + " cannot be used, which is over " +
           std::to_string(max_skipped_percent) + "%" + first +
           (advice.empty() ? "; pass" : advice + " or") + " --skip-bad-rows");
    } else if (limits_losses && !advise_on_empty_columns().empty()) {
      fail(advise_on_empty_columns());
    } else if (skipped > std::int64_t{reported_rows}) {
      notes.push_back("skipped " + grouped(skipped) + " of " + counted(rows, "row"));
    }
  }

  void fail(const std::string& message) {
    batch.error = std::make_exception_ptr(DataError(message));
  }

  ReadAhead ahead;
  std::optional<Turns> turns;
  ParsedBlock batch;
  bool more = true;
  bool comment_noted = false;
  std::int64_t rows = 0;
  std::string last_reason;
  std::int64_t lost = 0;  ///< the number of skipped rows that were not excused
  /// These two are the totals of ParsedBlock's.
  std::int64_t gap_rows = 0;
  std::vector<std::int64_t> gaps;
};

TableReader::TableReader(const std::vector<std::string>& inputs, ReadOptions options,
                         const ReadSplit& split)
    : pipeline_(std::make_unique<Pipeline>(inputs, std::move(options), split)) {}

TableReader::~TableReader() = default;

int TableReader::coordinates() const { return pipeline_->inputs.selection().coordinates; }

const std::vector<int>& TableReader::value_positions() const {
  return pipeline_->inputs.selection().values;
}

const std::vector<Column>& TableReader::columns() const { return pipeline_->inputs.columns(); }

std::vector<Column> TableReader::kept_columns() const {
  std::vector<Column> columns;
  for (const int k : pipeline_->inputs.selection().kept)
    columns.push_back({pipeline_->inputs.schema().names[k], k + 1});
  return columns;
}

bool TableReader::has_dates() const { return pipeline_->inputs.selection().dates; }

std::string TableReader::time_format() const {
  const std::string& given = pipeline_->options.time_format;
  return given.empty() ? pipeline_->inputs.selection().time_format : given;
}

const std::vector<InputFile>& TableReader::files() const { return pipeline_->inputs.files(); }

void TableReader::end_early() { pipeline_->inputs.end_early(); }

bool TableReader::next(Chunk& chunk) { return pipeline_->next(chunk); }

const std::vector<std::string>& TableReader::classes() const { return pipeline_->classes.names(); }

bool TableReader::classes_overflowed() const { return pipeline_->classes_overflowed; }

std::int64_t TableReader::skipped_rows() const { return pipeline_->skipped; }

const std::string& TableReader::first_skip_reason() const { return pipeline_->first_reason; }

std::vector<std::string> TableReader::take_notes() { return std::exchange(pipeline_->notes, {}); }

std::vector<std::string> TableReader::take_warnings() {
  return std::exchange(pipeline_->warnings, {});
}

std::optional<double> TableReader::progress() const {
  return repeatable() ? std::optional(pipeline_->progress) : std::nullopt;
}

bool TableReader::repeatable() const { return pipeline_->inputs.repeatable(); }

}  // namespace shoal::io
