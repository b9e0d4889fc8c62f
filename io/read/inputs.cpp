#include "read/inputs.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "read/columns.hpp"
#include "read/formats.hpp"

namespace shoal::io {
namespace {

using namespace std::string_view_literals;

/// Throws a helpful error for common formats that would otherwise fail as garbled text.
void refuse_other_formats(std::string_view start, const std::string& name) {
  constexpr auto unicode = "UTF-16 or UTF-32 text; save it as UTF-8"sv;
  constexpr auto compressed = "compressed, but not with gzip; unpack it, or pipe it in"sv;
  static constexpr std::array<std::array<std::string_view, 2>, 8> formats = {{
      {"\xFF\xFE", unicode},
      {"\xFE\xFF", unicode},
      {"PK\x03\x04", "a zip archive, such as .xlsx or .npz; save the table as CSV or .npy"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook; save the table as CSV"},
      {"PAR1\x15", "a Parquet file; save the table as CSV, .npy or HDF5"},
      {"BZh", compressed},
      {"\xFD\x37zXZ", compressed},
      {"\x28\xB5\x2F\xFD", compressed},
  }};
  for (const auto& [magic, what] : formats) {
    if (start.starts_with(magic)) throw DataError(name + " is " + std::string(what));
  }
}

}  // namespace

Inputs::Inputs(const std::vector<std::string>& names, const ReadOptions& options, ReadSplit split,
               const std::atomic<bool>& stop)
    : options_(options), split_(std::move(split)), stop_(stop) {
  if (names.empty()) throw InvalidArgument("no input is given");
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
  select(first_selection_);
  for (const int k : first_selection_.columns) columns_.push_back({first_schema_.names[k], k + 1});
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

std::unique_ptr<Decoder> Inputs::open(const InputFile& input) const {
  auto stream = std::make_unique<ByteStream>(input.path, stop_, options_.interrupted);
  const std::string_view start = stream->peek(8);
  if (start == "\x89HDF\r\n\x1A\n" || !input.object.empty() || is_hdf5(*stream)) {
    if (!stream->length() || input.path == "-") {
      throw DataError(stream->name() + ": HDF5 needs a plain file, not a pipe or gzip");
    }
    return open_hdf5(input.path, input.object.empty() ? "/" : input.object, options_);
  }
  if (start.starts_with("\x93NUMPY")) return open_npy(std::move(stream), options_);
  refuse_other_formats(start, stream->name());
  return open_text(std::move(stream), options_);
}

bool Inputs::is_interrupted() const {
  return !repeatable_ && options_.interrupted != nullptr && *options_.interrupted;
}

bool Inputs::advance() {
  notes_ = take_notes();
  decoder_ = nullptr;
  while (!decoder_ && opened_ < inputs_.size() && !is_interrupted()) {
    const InputFile& input = inputs_[opened_++];
    opened_bytes_ += static_cast<double>(input.bytes);
    decoder_ = open(input);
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

void Inputs::select(const Selection& selection) {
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
      select(match_columns(first_schema_, first_selection_, decoder_->schema));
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
