#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/limits.hpp>
#include <shoal/row_rules.hpp>

#include <shoal/io/messages.hpp>
#include "read/read_ahead.hpp"
#include "read/text/layout.hpp"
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
  Classes classes;
  bool classes_overflowed = false;
  std::int64_t skipped = 0;
  std::string first_reason;
  double progress = 0;

 private:
  void number_classes() {
    std::vector<int> numbers;
    for (const std::string& name : batch.classes.names()) {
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
      if (skipped++ < std::int64_t{reported_rows}) notes.push_back("skipped " + batch.reasons[i]);
      lost += batch.empty[i] ? 0 : 1;
    }
    rows += batch.chunk.input_rows;
  }

  void finish() {
    if (rows == 0) {
      fail(inputs.name() + " has no rows");
    } else if (skipped == rows) {
      fail(inputs.name() + " has no row that can be used (the first: " + first_reason + ")");
    } else if (limits_losses && are_too_many(lost, rows)) {
      fail(grouped(skipped) + " of " + counted(rows, "row") + " cannot be used, which is over " +
           std::to_string(max_skipped_percent) + "% (the first: " + first_reason +
           "); choose other --columns, or pass --skip-bad-rows");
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
  std::int64_t lost = 0;  ///< the number of skipped rows that were not empty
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

bool TableReader::has_dates() const { return pipeline_->inputs.selection().dates; }

const std::vector<InputFile>& TableReader::files() const { return pipeline_->inputs.files(); }

bool TableReader::next(Chunk& chunk) { return pipeline_->next(chunk); }

const std::vector<std::string>& TableReader::classes() const { return pipeline_->classes.names(); }

bool TableReader::classes_overflowed() const { return pipeline_->classes_overflowed; }

std::int64_t TableReader::skipped_rows() const { return pipeline_->skipped; }

const std::string& TableReader::first_skip_reason() const { return pipeline_->first_reason; }

std::vector<std::string> TableReader::take_notes() { return std::exchange(pipeline_->notes, {}); }

std::optional<double> TableReader::progress() const {
  return repeatable() ? std::optional(pipeline_->progress) : std::nullopt;
}

bool TableReader::repeatable() const { return pipeline_->inputs.repeatable(); }

}  // namespace shoal::io
