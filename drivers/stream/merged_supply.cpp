#include "stream/merged_supply.hpp"

#include <cmath>
#include <shoal/detail/reorder.hpp>
#include <shoal/limits.hpp>

#include "job/each_rank.hpp"

namespace shoal::cli {
namespace {

/// The rows that each file reads ahead, and so about what it gives to a call.
constexpr std::int64_t rows_ahead = 4096;

/// In Lane::labels, a class of which the file has given no row yet.
constexpr int unseen = -2;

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
  const Cut cut = read_ahead();
  ended_ = cut.time == INFINITY;

  pool_ = {};
  arrivals_.clear();
  lane_ends_.clear();
  const double just_before = std::nextafter(cut.time, -INFINITY);
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    draw(lanes_[i], i < cut.lanes ? cut.time : just_before);
  }
  share_accounts();
  number_classes();
  for (std::size_t row = 0, lane = 0; row < pool_.labels.size(); ++row) {
    while (row == lane_ends_[lane]) ++lane;
    if (int& label = pool_.labels[row]; label >= 0) label = lanes_[lane].labels[label];
  }
  sort_pool();
  console_->progress(record_->input_rows - earlier_rows_, std::nullopt);
  return &own_;
}

MergedSupply::Cut MergedSupply::read_ahead() {
  // The first file whose read-ahead ends soonest may have more rows of that time. Those of the
  // files after it must wait for them.
  Cut own{INFINITY, lanes_.size()};
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    const double horizon = lanes_[i].intake.read_ahead(rows_ahead);
    if (horizon < own.time) own = {horizon, i + 1};
  }
  const std::vector<double> horizons = job_ranks().each(own.time);
  const auto soonest = std::ranges::min_element(horizons);
  const auto here = horizons.begin() + job_ranks().rank();
  return here == soonest ? own : Cut{*soonest, here < soonest ? lanes_.size() : 0};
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
    const std::size_t first = arrivals_.size();
    for (const double time : chunk->times) arrivals_.push_back(arrival = std::max(arrival, time));
    lane.labels.resize(lane.reader->classes().size(), unseen);
    for (std::size_t row = first; row < pool_.labels.size(); ++row) {
      const int label = pool_.labels[row];
      if (label < 0 || lane.labels[label] != unseen) continue;
      lane.labels[label] = -1;
      sightings_.push_back({&lane, label, arrivals_[row]});
    }
  }
  lane_ends_.push_back(arrivals_.size());
}

void MergedSupply::share_accounts() {
  std::int64_t rows = 0;
  std::int64_t skipped = 0;
  std::optional<std::string> failure;
  bool reversed = false;
  for (Lane& lane : lanes_) {
    rows += std::exchange(lane.record.input_rows, 0);
    skipped += std::exchange(lane.record.skipped_rows, 0);
    if (failure || !lane.intake.is_spent()) continue;
    failure = lane.intake.failure();
    reversed = lane.intake.reversed();
  }
  detail::Message own;
  own.write(rows, skipped, failure, reversed);

  detail::Message all(job_ranks().joined(own.bytes()));
  own_.input_rows = 0;
  for (int rank = 0; rank < job_ranks().size(); ++rank) {
    all.read(rows, skipped, failure, reversed);
    record_->input_rows += rows;
    record_->skipped_rows += skipped;
    own_.input_rows += rows - skipped;
    if (failure && !failure_) failure_ = {*failure, reversed};
  }
  ended_ = ended_ || failure_;
}

void MergedSupply::number_classes() {
  const auto name_of = [](const Sighting& seen) {
    return seen.lane->reader->classes()[seen.label];
  };
  detail::Message own;
  for (const Sighting& seen : sightings_) own.write(name_of(seen), seen.arrival);
  const std::int64_t count = job_ranks().sum_of(sightings_.size());
  if (count == 0) return;

  detail::Message all(job_ranks().joined(own.bytes()));
  std::vector<std::string> names(count);
  std::vector<double> arrivals(count);
  for (std::int64_t i = 0; i < count; ++i) all.read(names[i], arrivals[i]);
  for (const std::size_t i : detail::order_of(arrivals)) {
    if (class_numbers_.contains(names[i])) continue;
    if (std::ssize(record_->classes) == max_classes) {
      record_->classes_overflowed = true;
    } else {
      class_numbers_.emplace(names[i], static_cast<int>(record_->classes.size()));
      record_->classes.push_back(names[i]);
    }
  }
  for (const Sighting& seen : std::exchange(sightings_, {})) {
    const auto known = class_numbers_.find(name_of(seen));
    if (known != class_numbers_.end()) seen.lane->labels[seen.label] = known->second;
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
