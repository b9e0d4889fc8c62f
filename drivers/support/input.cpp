#include "support/input.hpp"

#include <algorithm>
#include <cmath>
#include <shoal/errors.hpp>
#include <sstream>

namespace shoal::cli {

Input::Input(std::vector<std::string> paths, io::ReadOptions options, Console& console)
    : paths_(std::move(paths)), options_(std::move(options)), console_(&console) {
  restart();
}

void Input::restart() {
  const Stopwatch watch;
  reader_.emplace(paths_, options_);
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
  if (sphere_) skip_off_globe_rows();
  rows_ += chunk_.input_rows;
  console_->progress(rows_, reader_->progress());
  return &chunk_;
}

void Input::warn_of_skipped(std::int64_t count) const {
  if (count > 0) console_->warn("skipped " + grouped(count) + " of " + count_of(rows_, "row"));
}

void Input::skip_off_globe_rows() {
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
      if (chunk_.input_rows == 0) throw DataError(failure_);
      return;
    }
    console_->note("skipped " + text.str());
  }
  chunk_.skip(skipped);
}

}  // namespace shoal::cli
