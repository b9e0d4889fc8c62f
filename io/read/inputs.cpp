#include "read/inputs.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/advice.hpp"
#include "read/columns.hpp"
#include "read/dates/date_format.hpp"
#include "read/formats.hpp"

namespace shoal::io {
namespace {

/// Reads a whole input, and returns those of the columns that have a value in most rows, or in any.
std::vector<int> filled_columns(Decoder& decoder, const std::vector<int>& columns, bool in_any) {
  decoder.select({.columns = columns, .coordinates = static_cast<int>(columns.size())});
  std::vector<std::int64_t> gaps(columns.size());
  std::int64_t rows = 0;
  ParsedBlock parsed;
  for (Block block; decoder.fetch(block); parsed.reset()) {
    decoder.decode(block, parsed);
    for (std::size_t k = 0; k < parsed.gaps.size(); ++k) gaps[k] += parsed.gaps[k];
    rows += parsed.chunk.rows() + parsed.gap_rows + parsed.listed_rows;
  }
  std::vector<int> filled;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if ((in_any ? gaps[k] : 2 * gaps[k]) < rows) filled.push_back(columns[k]);
  }
  return filled;
}

}  // namespace

Inputs::Inputs(const std::vector<std::string>& names, const ReadOptions& options, ReadSplit split,
               const std::atomic<bool>& stop)
    : options_(options),
      missing_(options.missing),
      time_format_(options.time_format),
      split_(std::move(split)),
      stop_(stop) {
  if (names.empty()) throw InvalidArgument("no input is given");
  if (!time_format_.empty() && time_format_ != times_as_numbers) {
    time_format_ = normal_format(time_format_);
  }
  if (std::count(names.begin(), names.end(), "-") > 1) {
    throw InvalidArgument("stdin (-) can be read only once");
  }
  for (const std::string& name : names) {
    InputFile& input = inputs_.emplace_back(locate(name));
    if (!split_.ranks.alone()) input.bytes = split_.bytes.at(inputs_.size() - 1);
    repeatable_ = repeatable_ && input.repeatable;
    total_bytes_ += static_cast<double>(input.bytes);
  }
  name_ = names.size() > 1 ? "the input" : input_name(names[0]);
  if (!advance() && is_interrupted()) throw Error("stopped by a signal");
  if (!decoder_) throw NoRowsError(name_ + " has no rows");
  first_schema_ = decoder_->schema;
  first_selection_ = select_columns(*decoder_, options);
  if (options.unlisted != Unlisted::all) {
    warning_ = warn_of_codes(first_schema_, decoder_->profile(), first_selection_.columns,
                             options.missing);
  }
  if (!decoder_->empty_columns.empty()) check_empty_columns();
  select(first_selection_, true);
  for (const int k : first_selection_.columns) columns_.push_back({first_schema_.names[k], k + 1});
}

void Inputs::check_empty_columns() {
  const std::vector<int>& empty = decoder_->empty_columns;
  const InputFile& input = inputs_[current()];
  if (!input.repeatable) {
    warning_ +=
        (warning_.empty() ? "" : "; ") + first_schema_.titles(empty) +
        " had too few values in the first rows, and stays left out unless --columns names it";
    return;
  }
  ReadOptions lenient = options_;
  lenient.skip_bad_rows = true;
  // The variable of a grid is what its user is after, however much of it is masked.
  const bool takes_any = !input.object.empty() || is_hdf5(ByteStream(input.path, stop_));
  std::unique_ptr<Decoder> decoder = open(input, lenient);
  if (missing_.has_numbers()) decoder = without_missing_numbers(std::move(decoder), missing_);
  const std::vector<int> filled = filled_columns(*decoder, empty, takes_any);
  if (filled.empty()) return;
  std::vector<int> used = first_selection_.columns;
  used.resize(first_selection_.coordinates);
  std::vector<int> all = used;
  all.insert(all.end(), filled.begin(), filled.end());
  std::ranges::sort(all);
  throw DataError(first_schema_.input + ": many rows have no value in column " +
                  first_schema_.titles(filled) + "; pass " + columns_option(all, first_schema_) +
                  " --skip-bad-rows to cluster the others, or " +
                  columns_option(used, first_schema_) + " to do without it");
}

InputFile locate(const std::string& name) {
  InputFile input{name, {}};
  struct stat status {};
  // The names of a file and of a dataset may both hold colons, so the longest prefix that names a
  // file is taken.
  while (name != "-" && ::stat(input.path.c_str(), &status) != 0) {
    const std::size_t colon = input.path.rfind(':');
    if (colon == std::string::npos || errno == EACCES) {
      fail_with_errno("cannot open " + printable(name));
    }
    input = {name.substr(0, colon), name.substr(colon + 1)};
  }
  if (S_ISDIR(status.st_mode)) throw IoError(printable(input.path) + " is a folder, not a table");
  input.repeatable = S_ISREG(status.st_mode) && name != "/dev/stdin";
  input.bytes = status.st_size;
  return input;
}

std::unique_ptr<Decoder> Inputs::open(const InputFile& input, const ReadOptions& options) const {
  std::function<bool()> interrupted;
  if (options.interrupted != nullptr || options.outlast_bad_rows) {
    interrupted = [this] { return is_interrupted(); };
  }
  auto stream = std::make_unique<ByteStream>(input.path, stop_, std::move(interrupted));
  const std::string_view start = stream->peek(8);
  if (start == "\x89HDF\r\n\x1A\n" || !input.object.empty() || is_hdf5(*stream)) {
    if (!stream->length() || input.path == "-") {
      throw DataError(stream->name() + ": HDF5 needs a plain file, not a pipe or gzip");
    }
    return open_hdf5(input.path, input.object.empty() ? "/" : input.object, options);
  }
  if (start.starts_with("\x93NUMPY")) return open_npy(std::move(stream), options);
  refuse_other_formats(*stream, input, options);
  Reopen reopen;
  if (input.repeatable) reopen = [&] { return std::make_unique<ByteStream>(input.path, stop_); };
  return open_text(std::move(stream), options, std::move(reopen));
}

bool Inputs::is_interrupted() const {
  return !repeatable_ &&
         (ends_early_ || (options_.interrupted != nullptr && *options_.interrupted));
}

bool Inputs::advance() {
  notes_ = take_notes();
  decoder_ = nullptr;
  while (!decoder_ && opened_ < inputs_.size() && !is_interrupted()) {
    const InputFile& input = inputs_[opened_++];
    opened_bytes_ += static_cast<double>(input.bytes);
    std::unique_ptr<Decoder> opened = open(input, options_);
    if (opened && missing_.has_numbers()) {
      opened = without_missing_numbers(std::move(opened), missing_);
    }
    decoder_ = std::move(opened);
    if (!decoder_) notes_.push_back(input_name(input.path) + " has no rows");
  }
  return decoder_ != nullptr;
}

std::vector<std::string> Inputs::take_notes() {
  if (decoder_) {
    for (std::string& note : std::exchange(decoder_->notes, {})) notes_.push_back(std::move(note));
  }
  return std::exchange(notes_, {});
}

void Inputs::select(Selection& selection, bool is_first) {
  if (selection.time >= 0) decoder_->settle_times(selection, time_format_, is_first);
  decoder_->select(selection);
  if (!split_.ranks.alone()) decoder_->split(inputs_[current()].bytes, split_.share_rows);
}

std::shared_ptr<const Decoder> Inputs::fetch(Block& block) {
  if (is_interrupted() && inputs_[current()].repeatable) decoder_ = nullptr;
  while (decoder_) {
    const bool is_own = turn_ == split_.ranks.rank();
    if (is_own ? decoder_->fetch(block) : decoder_->pass()) {
      turn_ = (turn_ + 1) % split_.ranks.size();
      if (is_own) break;
    } else if (advance()) {
      Selection matched = match_columns(first_schema_, first_selection_, decoder_->schema);
      select(matched, false);
    }
  }
  return decoder_;
}

double Inputs::progress() const {
  if (!decoder_ || total_bytes_ == 0) return 1;
  const auto bytes = static_cast<double>(inputs_[current()].bytes);
  return (opened_bytes_ - (1 - decoder_->progress()) * bytes) / total_bytes_;
}

}  // namespace shoal::io
