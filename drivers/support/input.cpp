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

const io::Chunk* Input::next() {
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
  const std::int64_t width = columns();
  std::vector<std::int64_t> skipped;
  auto next_skipped = chunk_.skipped.begin();
  std::int64_t from = 0;
  std::int64_t to = 0;
  for (std::int64_t row = 0; row < chunk_.input_rows; ++row) {
    if (next_skipped != chunk_.skipped.end() && *next_skipped == row) {
      skipped.push_back(*next_skipped++);
      continue;
    }
    const double* values = &chunk_.values[from * width];
    const double longitude = values[sphere_->longitude];
    if (std::abs(values[sphere_->latitude]) > Sphere::max_latitude ||
        longitude < Sphere::min_longitude || longitude > Sphere::max_longitude) {
      report_off_globe(rows_ + row + 1, values);
      skipped.push_back(row);
    } else if (to++ != from) {
      std::copy_n(values, width, &chunk_.values[(to - 1) * width]);
      if (!chunk_.labels.empty()) chunk_.labels[to - 1] = chunk_.labels[from];
    }
    ++from;
  }
  chunk_.values.resize(to * width);
  if (!chunk_.labels.empty()) chunk_.labels.resize(to);
  chunk_.skipped = std::move(skipped);
}

void Input::report_off_globe(std::int64_t row, const double* values) {
  if (off_globe_++ > 0) return;
  std::ostringstream text;
  text << "row " << row << ": latitude " << values[sphere_->latitude] << ", longitude "
       << values[sphere_->longitude] << " is not a place on the globe";
  if (!options_.skip_bad_rows) {
    throw DataError(
        text.str() +
        "; pass --skip-bad-rows, or `stream --metric euclidean` if these are no degrees");
  }
  console_->note("skipped " + text.str());
}

}  // namespace shoal::cli
