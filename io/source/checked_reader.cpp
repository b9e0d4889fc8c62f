#include "checked_reader.hpp"

#include <shoal/detail/message.hpp>
#include <shoal/row_rules.hpp>
#include <shoal/stopwatch.hpp>

namespace shoal::io {

CheckedReader::CheckedReader(std::vector<std::string> paths, ReadOptions options, Context context,
                             ReadSplit split)
    : paths_(std::move(paths)),
      options_(std::move(options)),
      split_(std::move(split)),
      context_(std::move(context)) {
  restart();
}

void CheckedReader::restart() {
  if (sorted_) return sorted_->rewind();
  const Stopwatch watch;
  const bool is_first_pass = !reader_;
  reader_.emplace(paths_, options_, split_);
  for (const std::string& warning : reader_->take_warnings()) {
    if (is_first_pass && ranks().rank() == 0) context_.diagnostics.warn(warning);
  }
  rows_ = faulty_ = 0;
  seconds_ += watch.seconds();
}

Chunk* CheckedReader::next() {
  if (!is_sorted()) return read() ? &chunk_ : nullptr;
  if (!sorted_) {
    SortedRows all(columns());
    while (read()) {
      if (is_interrupted() && reader_->repeatable()) throw Error("stopped by a signal");
      all.append(chunk_);
    }
    sorted_ = std::move(all);
  }
  return sorted_->next(chunk_) ? &chunk_ : nullptr;
}

bool CheckedReader::read() {
  if (!failure_.empty()) throw DataError(failure_);
  const Stopwatch watch;
  const bool more = reader_->next(chunk_);
  seconds_ += watch.seconds();
  for (const std::string& note : reader_->take_notes()) context_.diagnostics.note(note);
  if (!more) return false;
  if (chunk_.owner + 1 == ranks().size()) interrupted_ = ranks().max_of(context_.is_interrupted());
  if (rules_.any()) filter_rows();
  rows_ += chunk_.input_rows;
  if (shows_progress_) context_.diagnostics.progress(rows_, reader_->progress());
  return true;
}

bool CheckedReader::is_interrupted() const {
  return ranks().alone() ? context_.is_interrupted() : interrupted_;
}

void CheckedReader::filter_rows() {
  std::string note = owns(chunk_) ? skip_faulty_rows() : "";
  detail::adopt(ranks(), chunk_.owner, note, failure_, faulty_);
  share_outline(ranks(), chunk_);
  if (!note.empty()) context_.diagnostics.note(note);
  if (!failure_.empty() && chunk_.input_rows == 0) throw DataError(failure_);
}

std::string CheckedReader::skip_faulty_rows() {
  std::string note;
  std::vector<std::int64_t> skipped;
  for (std::int64_t row = 0; row < chunk_.rows(); ++row) {
    const auto values = std::span(chunk_.values).subspan(row * columns(), columns());
    const RowFault fault = fault_of(values, rules_);
    if (fault == RowFault::none) continue;
    const std::int64_t number = rows_ + chunk_.position(row) + 1;
    if (is_bad(fault) && !options_.skip_bad_rows &&
        !(options_.outlast_bad_rows && !reader_->repeatable())) {
      failure_ = fault_error(number, values, rules_);
      chunk_.split_off(chunk_.position(row));
      break;
    }
    skipped.push_back(row);
    if (faulty_++ == 0) note = fault_note(number, values, rules_);
  }
  chunk_.skip(skipped);
  return note;
}

}  // namespace shoal::io
