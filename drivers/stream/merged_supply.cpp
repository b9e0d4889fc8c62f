#include "stream/merged_supply.hpp"

#include <cmath>
#include <shoal/detail/reorder.hpp>
#include <shoal/limits.hpp>

#include "job/each_rank.hpp"

namespace shoal::cli {
namespace {

/// The rows that each file reads ahead, and so about what it gives to a call.
constexpr std::int64_t rows_ahead = 4096;

}  // namespace

MergedSupply::Lane::Lane(Input& input, const std::string& folder, const io::Checkpoint& start,
                         int entry, const io::TakenFile& file, Console& console)
    : entry(entry),
      reader(&input.reader()),
      record{.time = start.time,
             .skip_bad_rows = start.skip_bad_rows,
             .files = {file},
             .guard = start.guard},
      intake(input, RowStore(input.columns()), folder, record, console) {}

MergedSupply::MergedSupply(StreamInput& input, const std::string& folder, io::Checkpoint& record,
                           Console& console)
    : record_(&record), console_(&console), earlier_rows_(record.input_rows) {
  // As enter_files() will, so that a file has the same position in every list.
  std::erase_if(record.files, [](const io::TakenFile& file) { return file.rows == 0; });
  earlier_files_ = record.files.size();
  for (const std::string& name : record.classes) {
    class_numbers_.emplace(name, static_cast<int>(class_numbers_.size()));
  }
  std::vector<io::InputFile> inputs;
  for (const Input& own : input.own()) inputs.push_back(own.reader().files().front());
  std::vector<io::TakenFile> files = record.files;
  const std::vector<int> entries = io::enter_files(inputs, folder, files, job_ranks());
  on_each_rank([&] {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      lanes_.emplace_back(input.own()[i], folder, record, entries[i], files[entries[i]], console);
    }
  });
}

const io::Chunk* MergedSupply::next() {
  if (ended_) return nullptr;
  double until = INFINITY;
  for (Lane& lane : lanes_) until = std::min(until, lane.intake.read_ahead(rows_ahead));
  until = job_ranks().min_of(until);
  ended_ = until == INFINITY;

  pool_ = {};
  arrivals_.clear();
  lane_ends_.clear();
  for (Lane& lane : lanes_) draw(lane, until);
  share_accounts();
  for (std::size_t row = 0, lane = 0; row < pool_.labels.size(); ++row) {
    while (row == lane_ends_[lane]) ++lane;
    if (int& label = pool_.labels[row]; label >= 0) label = lanes_[lane].labels[label];
  }
  sort_pool();
  console_->progress(record_->input_rows - earlier_rows_, std::nullopt);
  return &own_;
}

void MergedSupply::draw(Lane& lane, double until) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  double arrival = lane.record.guard.accepted > 0 ? lane.record.guard.newest : -INFINITY;
  while (const io::Chunk* chunk = lane.intake.next_until(until)) {
    append(pool_.values, chunk->values);
    append(pool_.labels, chunk->labels);
    append(pool_.times, chunk->times);
    for (const double time : chunk->times) arrivals_.push_back(arrival = std::max(arrival, time));
  }
  lane_ends_.push_back(arrivals_.size());
}

void MergedSupply::share_accounts() {
  std::int64_t rows = 0;
  std::int64_t skipped = 0;
  std::vector<std::string> classes;
  std::optional<std::string> failure;
  bool reversed = false;
  for (Lane& lane : lanes_) {
    rows += std::exchange(lane.record.input_rows, 0);
    skipped += std::exchange(lane.record.skipped_rows, 0);
    const std::vector<std::string>& known = lane.reader->classes();
    classes.insert(classes.end(), known.begin() + std::ssize(lane.labels), known.end());
    if (failure || !lane.intake.is_spent()) continue;
    failure = lane.intake.failure();
    reversed = lane.intake.reversed();
  }
  detail::Message own;
  own.write(rows, skipped, classes, failure, reversed);

  detail::Message all(job_ranks().joined(own.bytes()));
  own_.input_rows = 0;
  for (int rank = 0; rank < job_ranks().size(); ++rank) {
    all.read(rows, skipped, classes, failure, reversed);
    record_->input_rows += rows;
    record_->skipped_rows += skipped;
    own_.input_rows += rows - skipped;
    for (const std::string& name : classes) {
      if (class_numbers_.contains(name)) continue;
      if (std::ssize(record_->classes) == max_classes) {
        record_->classes_overflowed = true;
      } else {
        class_numbers_.emplace(name, static_cast<int>(record_->classes.size()));
        record_->classes.push_back(name);
      }
    }
    if (failure && !failure_) failure_ = {*failure, reversed};
  }
  ended_ = ended_ || failure_;
  for (Lane& lane : lanes_) number_classes(lane);
}

void MergedSupply::number_classes(Lane& lane) const {
  const std::vector<std::string>& names = lane.reader->classes();
  while (lane.labels.size() < names.size()) {
    const auto known = class_numbers_.find(names[lane.labels.size()]);
    lane.labels.push_back(known == class_numbers_.end() ? -1 : known->second);
  }
}

void MergedSupply::sort_pool() {
  pool_.input_rows = own_.input_rows;
  if (lanes_.size() <= 1) return std::swap(own_, pool_);
  const std::vector<std::size_t> rows = detail::order_of(arrivals_);
  own_.values = detail::reordered(pool_.values, rows);
  own_.labels = detail::reordered(pool_.labels, rows);
  own_.times = detail::reordered(pool_.times, rows);
}

void MergedSupply::update_record() {
  detail::Message own;
  for (const Lane& lane : lanes_) {
    const io::TakenFile& file = lane.record.files.front();
    own.write(lane.entry, file.path, file.object, file.bytes, file.head_crc, file.tail_crc,
              file.rows, file.digest, lane.record.guard, lane.reader->classes_overflowed());
  }
  detail::Message all(job_ranks().joined(own.bytes()));
  record_->files.resize(earlier_files_);
  for (std::int64_t left = job_ranks().sum_of(lanes_.size()); left > 0; --left) {
    int entry = 0;
    io::TakenFile file;
    TimeGuard guard;
    bool overflowed = false;
    all.read(entry, file.path, file.object, file.bytes, file.head_crc, file.tail_crc, file.rows,
             file.digest, guard, overflowed);
    if (static_cast<std::size_t>(entry) < earlier_files_) {
      record_->files[entry] = file;
    } else {
      record_->files.push_back(file);
    }
    if (guard.accepted > 0 &&
        (record_->guard.accepted == 0 || guard.newest > record_->guard.newest)) {
      record_->guard = guard;
    }
    record_->classes_overflowed = record_->classes_overflowed || overflowed;
  }
}

}  // namespace shoal::cli
