#include "support/input.hpp"

#include <algorithm>
#include <cmath>
#include <shoal/detail/message.hpp>
#include <shoal/errors.hpp>
#include <sstream>

#include "support/interrupts.hpp"

namespace shoal::cli {

Input::Input(std::vector<std::string> paths, io::ReadOptions options, Console& console,
             io::ReadSplit split)
    : paths_(std::move(paths)),
      options_(std::move(options)),
      split_(std::move(split)),
      console_(&console) {
  restart();
}

void Input::restart() {
  const Stopwatch watch;
  reader_.emplace(paths_, options_, split_);
  rows_ = off_globe_ = 0;
  seconds_ += watch.seconds();
}

io::Chunk* Input::next() {
  if (!failure_.empty()) throw DataError(failure_);
  const Stopwatch watch;
  const bool more = reader_->next(chunk_);
  seconds_ += watch.seconds();
  for (const std::string& note : reader_->take_notes()) console_->note(note);
  if (!more) return nullptr;
  if (chunk_.owner + 1 == ranks().size()) interrupted_ = ranks().max_of(interrupted.load());
  if (sphere_) screen_places();
  rows_ += chunk_.input_rows;
  if (shows_progress_) console_->progress(rows_, reader_->progress());
  return &chunk_;
}

bool Input::is_interrupted() const { return ranks().alone() ? interrupted.load() : interrupted_; }

void Input::warn_of_skipped(std::int64_t count) const {
  if (count > 0) console_->warn("skipped " + grouped(count) + " of " + counted(rows_, "row"));
}

void Input::screen_places() {
  std::string note = owns(chunk_) ? skip_off_globe_rows() : "";
  detail::adopt(ranks(), chunk_.owner, note, failure_, off_globe_);
  io::share_outline(ranks(), chunk_);
  if (!note.empty()) console_->note(note);
  if (!failure_.empty() && chunk_.input_rows == 0) throw DataError(failure_);
}

std::string Input::skip_off_globe_rows() {
  std::string note;
  std::vector<std::int64_t> skipped;
  for (std::int64_t row = 0; row < chunk_.rows(); ++row) {
    const double latitude = chunk_.values[row * columns() + sphere_->latitude];
    const double longitude = chunk_.values[row * columns() + sphere_->longitude];
    if (std::abs(latitude) <= Sphere::max_latitude && longitude >= Sphere::min_longitude &&
        longitude <= Sphere::max_longitude) {
      continue;
    }
    skipped.push_back(row);
    if (off_globe_++ > 0) continue;
    std::ostringstream text;
    text << "row " << rows_ + chunk_.position(row) + 1 << ": latitude " << latitude
         << ", longitude " << longitude << " is not a place on the globe";
    if (!options_.skip_bad_rows) {
      failure_ = text.str() +
                 "; pass --skip-bad-rows, or `stream --metric euclidean` if these are no degrees";
      chunk_.split_off(chunk_.position(row));
      return note;
    }
    note = "skipped " + text.str();
  }
  chunk_.skip(skipped);
  return note;
}

}  // namespace shoal::cli
