#include "merged_source.hpp"

#include <cmath>
#include <shoal/detail/message.hpp>
#include <shoal/detail/reorder.hpp>
#include <shoal/each_rank.hpp>
#include <shoal/limits.hpp>

namespace shoal::io {
namespace {

/// Each file is read this many rows ahead, and so gives about as many to one call of next().
constexpr std::int64_t rows_ahead = 4096;

/// In MergedFile::labels, this marks a class of which the file has given no row yet.
constexpr int unseen = -2;

}  // namespace

MergedSource::MergedFile::MergedFile(CheckedReader& reader, const SourceStart& start, int entry)
    : entry(entry),
      reader(&reader.reader()),
      input(reader, RowCache(reader.columns()), start),
      shared(input.record()) {}

MergedSource::MergedSource(InputSet& inputs, const SourceStart& start)
    : context_(start.context), position_(start.position), earlier_rows_(position_.input.rows) {
  if (!position_.pending.values.empty()) {
    throw InvalidArgument(
        "the stream has left rows of its last input pending, so name that input too, or resume "
        "without --merge-by-time");
  }
  for (const std::string& name : position_.classes) {
    class_numbers_.emplace(name, static_cast<int>(class_numbers_.size()));
  }
  on_each_rank(context_.ranks, [&] {
    for (std::size_t i = 0; i < start.plans.size(); ++i) {
      const auto [entry, taken_rows, digest] = start.plans[i];
      const SourceStart own{start.time,
                            {position_.input, {}, {position_.files[entry]}},
                            {{0, taken_rows, digest}},
                            start.overlap,
                            context_};
      files_.emplace_back(inputs.own()[i], own, entry);
    }
  });
}

const Chunk* MergedSource::next() {
  if (ended_) return nullptr;
  const CallEnd end = read_ahead();
  ended_ = end.time == INFINITY;

  pool_ = {};
  arrivals_.clear();
  file_ends_.clear();
  const double just_before = std::nextafter(end.time, -INFINITY);
  for (std::size_t i = 0; i < files_.size(); ++i) {
    draw(files_[i], i < end.files ? end.time : just_before);
  }
  share_counts();
  number_classes();
  for (std::size_t row = 0, file = 0; row < pool_.labels.size(); ++row) {
    while (row == file_ends_[file]) ++file;
    if (int& label = pool_.labels[row]; label >= 0) label = files_[file].labels[label];
  }
  sort_pool();
  context_.diagnostics.progress(position_.input.rows - earlier_rows_, std::nullopt);
  return &own_;
}

MergedSource::CallEnd MergedSource::read_ahead() {
  // The call ends at the earliest time up to which any file has been read. The first file that
  // stops there may have more rows of that time, so later files must hold back theirs.
  CallEnd own{INFINITY, files_.size()};
  for (std::size_t i = 0; i < files_.size(); ++i) {
    const double horizon = files_[i].input.read_ahead(rows_ahead);
    if (horizon < own.time) own = {horizon, i + 1};
  }
  const std::vector<double> horizons = context_.ranks.each(own.time);
  const auto soonest = std::ranges::min_element(horizons);
  const auto here = horizons.begin() + context_.ranks.rank();
  return here == soonest ? own : CallEnd{*soonest, here < soonest ? files_.size() : 0};
}

void MergedSource::draw(MergedFile& file, double until) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  const TimeGuard guard = file.input.record().guard;
  double arrival = guard.accepted > 0 ? guard.newest : -INFINITY;
  while (const Chunk* chunk = file.input.next_until(until)) {
    append(pool_.values, chunk->values);
    append(pool_.labels, chunk->labels);
    append(pool_.times, chunk->times);
    const std::size_t first = arrivals_.size();
    for (const double time : chunk->times) arrivals_.push_back(arrival = std::max(arrival, time));
    file.labels.resize(file.reader->classes().size(), unseen);
    for (std::size_t row = first; row < pool_.labels.size(); ++row) {
      const int label = pool_.labels[row];
      if (label < 0 || file.labels[label] != unseen) continue;
      file.labels[label] = -1;
      new_classes_.push_back({&file, label, arrivals_[row]});
    }
  }
  file_ends_.push_back(arrivals_.size());
}

void MergedSource::share_counts() {
  std::int64_t rows = 0;
  std::int64_t skipped = 0;
  std::optional<std::string> failure;
  SourceFailure::Cause cause{};
  for (MergedFile& file : files_) {
    const InputRecord before = std::exchange(file.shared, file.input.record());
    rows += file.shared.rows - before.rows;
    skipped += file.shared.skipped_rows - before.skipped_rows;
    const std::optional<SourceFailure>& failed = file.input.failure();
    if (failure || !failed || !file.input.is_spent()) continue;
    failure = failed->message;
    cause = failed->cause;
  }
  detail::Message own;
  own.write(rows, skipped, failure, cause);

  detail::Message all(context_.ranks.joined(own.bytes()));
  own_.input_rows = 0;
  for (int rank = 0; rank < context_.ranks.size(); ++rank) {
    all.read(rows, skipped, failure, cause);
    position_.input.rows += rows;
    position_.input.skipped_rows += skipped;
    own_.input_rows += rows - skipped;
    if (failure && !failure_) failure_ = {*failure, cause};
  }
  ended_ = ended_ || failure_;
}

void MergedSource::number_classes() {
  const auto name_of = [](const NewClass& seen) {
    return seen.file->reader->classes()[seen.label];
  };
  detail::Message own;
  for (const NewClass& seen : new_classes_) own.write(name_of(seen), seen.arrival);
  const std::int64_t count = context_.ranks.sum_of(new_classes_.size());
  if (count == 0) return;

  detail::Message all(context_.ranks.joined(own.bytes()));
  std::vector<std::string> names(count);
  std::vector<double> arrivals(count);
  for (std::int64_t i = 0; i < count; ++i) all.read(names[i], arrivals[i]);
  for (const std::size_t i : detail::order_of(arrivals)) {
    if (class_numbers_.contains(names[i])) continue;
    if (std::ssize(position_.classes) == max_classes) {
      position_.input.classes_overflowed = true;
    } else {
      class_numbers_.emplace(names[i], static_cast<int>(position_.classes.size()));
      position_.classes.push_back(names[i]);
    }
  }
  for (const NewClass& seen : std::exchange(new_classes_, {})) {
    const auto known = class_numbers_.find(name_of(seen));
    if (known != class_numbers_.end()) seen.file->labels[seen.label] = known->second;
  }
}

void MergedSource::sort_pool() {
  pool_.input_rows = own_.input_rows;
  if (files_.size() <= 1) return std::swap(own_, pool_);
  const std::vector<std::size_t> rows = detail::order_of(arrivals_);
  own_.values = detail::reordered(pool_.values, rows);
  own_.labels = detail::reordered(pool_.labels, rows);
  own_.times = detail::reordered(pool_.times, rows);
}

SourcePosition MergedSource::position() const {
  detail::Message own;
  for (const MergedFile& merged : files_) {
    const TakenFile file = merged.input.position().files.front();
    own.write(merged.entry, file.rows, file.print, file.skipped_at_end, file.ends_in_line,
              merged.input.record().guard, merged.reader->classes_overflowed());
  }
  detail::Message all(context_.ranks.joined(own.bytes()));
  SourcePosition now = position_;
  for (std::int64_t left = context_.ranks.sum_of(files_.size()); left > 0; --left) {
    int entry = 0;
    TimeGuard guard;
    bool overflowed = false;
    all.read(entry);
    TakenFile& file = now.files[entry];
    all.read(file.rows, file.print, file.skipped_at_end, file.ends_in_line, guard, overflowed);
    // A checkpoint keeps the guard that has come furthest.
    TimeGuard& furthest = now.input.guard;
    if (guard.accepted > 0 && (furthest.accepted == 0 || guard.newest > furthest.newest))
      furthest = guard;
    now.input.classes_overflowed = now.input.classes_overflowed || overflowed;
  }
  return now;
}

}  // namespace shoal::io
