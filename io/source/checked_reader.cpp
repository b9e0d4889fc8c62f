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
  rows_ = off_globe_ = 0;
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
  if (sphere_) filter_places();
  rows_ += chunk_.input_rows;
  if (shows_progress_) context_.diagnostics.progress(rows_, reader_->progress());
  return true;
}

bool CheckedReader::is_interrupted() const {
  return ranks().alone() ? context_.is_interrupted() : interrupted_;
}

void CheckedReader::filter_places() {
  std::string note = owns(chunk_) ? skip_off_globe_rows() : "";
  detail::adopt(ranks(), chunk_.owner, note, failure_, off_globe_);
  share_outline(ranks(), chunk_);
  if (!note.empty()) context_.diagnostics.note(note);
  if (!failure_.empty() && chunk_.input_rows == 0) throw DataError(failure_);
}

std::string CheckedReader::skip_off_globe_rows() {
  std::string note;
  std::vector<std::int64_t> skipped;
  for (std::int64_t row = 0; row < chunk_.rows(); ++row) {
    const auto values = std::span(chunk_.values).subspan(row * columns(), columns());
    if (Sphere::holds(values[sphere_->latitude], values[sphere_->longitude])) continue;
    skipped.push_back(row);
    if (off_globe_++ > 0) continue;
    const std::int64_t number = rows_ + chunk_.position(row) + 1;
    if (!options_.skip_bad_rows && !(options_.outlast_bad_rows && !reader_->repeatable())) {
      failure_ = off_globe_error(number, values, *sphere_);
      chunk_.split_off(chunk_.position(row));
      return note;
    }
    note = off_globe_note(number, values, *sphere_);
  }
  chunk_.skip(skipped);
  return note;
}

}  // namespace shoal::io
