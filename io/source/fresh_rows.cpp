#include "fresh_rows.hpp"

#include <algorithm>
#include <shoal/detail/message.hpp>
#include <shoal/io/messages.hpp>

namespace shoal::io {
namespace {

/// The first rows of a pipe wait this many seconds for a sign that they are taken ones.
constexpr double replay_patience = 0.25;

}  // namespace

FreshRows::FreshRows(CheckedReader& reader, RowCache cached, const SourceStart& start)
    : reader_(&reader),
      cached_(std::move(cached)),
      cached_rows_(cached_.rows()),
      diagnostics_(start.context.diagnostics),
      overlap_(start.overlap),
      position_(start.position),
      inputs_(start.plans.size()),
      plans_(start.plans) {}

Chunk* FreshRows::next(const std::function<void(std::span<const double>)>& on_passed) {
  if (ready_.empty() && !ended_) {
    Chunk* const chunk = read_or_replay();
    if (chunk != nullptr && chunk->input_rows == 0) return chunk;
    for (; finished_ < (chunk != nullptr ? chunk->input : inputs_); ++finished_) {
      if (plans_[finished_].taken_rows > 0) fail_changed(finished_);
    }
    ended_ = chunk == nullptr;
    if (!ended_) pass_over(*chunk, on_passed);
    if (!ended_ && (chunk->input_rows == 0 || position_.pending.values.empty())) return chunk;
    carry_pending_rows();
    if (!ended_) ready_.push_back(std::move(*chunk));
  }
  if (ready_.empty()) return nullptr;
  out_ = std::move(ready_.front());
  ready_.pop_front();
  return &out_;
}

Chunk* FreshRows::read() {
  if (after_replay_) return &(out_ = *std::exchange(after_replay_, {}));
  if (Chunk* const chunk = cached_.next()) {
    const std::int64_t done = cached_rows_ - cached_.rows();
    diagnostics_.progress(done, static_cast<double>(done) / static_cast<double>(cached_rows_));
    return chunk;
  }
  Chunk* const chunk = reader_->next();
  // A pipe's reader ends by itself, after the rows that it has.
  const bool can_stop = chunk == nullptr || reader_->reader().repeatable();
  if (can_stop && reader_->is_interrupted() && (!replay_ || is_replay_settled_)) {
    throw Error("stopped by a signal");
  }
  return chunk;
}

Chunk* FreshRows::read_or_replay() {
  if (replay_ && is_replay_settled_) {
    if (Chunk* const held = replay_->next_held()) return held;
  }
  Chunk* const chunk = read();
  const bool is_idle = chunk != nullptr && chunk->input_rows == 0;
  if (!is_idle && chunk != nullptr && chunk->input != replayed_input_ &&
      (!replay_ || is_replay_settled_)) {
    begin_input(*chunk);
  }
  if (!replay_) return chunk;
  const bool is_same_input = is_idle || (chunk != nullptr && chunk->input == replayed_input_);
  if (!is_replay_settled_) {
    if (chunk != nullptr && !is_same_input) after_replay_ = std::move(*chunk);
    const bool is_slow = reader_->seconds() - replay_began_ > replay_patience;
    if (replay_->settles(is_same_input ? chunk : nullptr, is_slow)) end_replay();
    return &(out_ = {});
  }
  if (const auto entry = is_same_input ? replay_->watch(*chunk) : std::nullopt) {
    diagnostics_.warn("after new rows, the pipe repeats some that the stream took from " +
                      input_name(position_.files[*entry].path) + ", which now count twice");
  }
  return chunk;
}

void FreshRows::begin_input(const Chunk& first) {
  replay_.reset();
  replayed_input_ = first.input;
  const bool has_earlier_inputs = position_.files.size() > inputs_;
  if (entry_of(first).path != "-" || overlap_ == Overlap::take || !has_earlier_inputs) return;
  replay_.emplace(position_, reader_->columns());
  replay_began_ = reader_->seconds();
  is_replay_settled_ = false;
}

void FreshRows::end_replay() {
  is_replay_settled_ = true;
  const Place taken = replay_->taken();
  InputPlan& plan = plans_[replayed_input_.value()];
  plan = {plan.entry, taken.rows, taken.digest};
  passed_ = replay_->dropped();
  for (const Sighting& seen : replay_->repeated()) {
    const bool is_last = (seen.is_prefix ? seen.prefix : seen.end).rows == taken.rows;
    if (is_last) forget_last_rows(seen, reader_->columns(), position_);
    if (is_last && seen.is_prefix) plan.entry = seen.entry;
  }
  if (taken.rows == 0) return;
  const std::string passing = "passing over " + counted(taken.rows, "row") + " of the pipe, ";
  if (replay_->is_exact()) return diagnostics_.note(passing + "which the stream has taken");
  diagnostics_.warn(passing + "up to the last that the stream has taken");
}

void FreshRows::pass_over(Chunk& chunk,
                          const std::function<void(std::span<const double>)>& on_passed) {
  InputPlan& plan = plans_[chunk.input];
  if (plan.taken_rows == 0) return;
  Chunk rest = split_off(reader_->ranks(), chunk,
                         std::min(plan.taken_rows - passed_.rows, chunk.input_rows));
  on_passed(chunk.times);
  enter_rows(chunk, passed_);
  chunk = std::move(rest);
  if (passed_.rows < plan.taken_rows) return;
  if (passed_.print.digest != plan.digest) fail_changed(chunk.input);

  // The entry now describes the input as it is, in which rows that could not be read may differ.
  TakenFile& entry = position_.files[plan.entry];
  entry.skipped_at_end = std::max(entry.skipped_at_end, passed_.skipped_at_end);
  entry.rows = passed_.rows - passed_.skipped_at_end + entry.skipped_at_end;
  entry.print = passed_.print;
  entry.ends_in_line = entry.pending_rows > 0 ? entry.ends_in_line : passed_.ends_in_line;
  passed_ = {};
  plan.taken_rows = 0;
}

void FreshRows::fail_changed(std::size_t input) const {
  throw DataError(input_name(reader_->reader().files()[input].path) +
                  " has changed while it was being read");
}

void FreshRows::carry_pending_rows() {
  const int width = reader_->columns();
  const HostRows pending = std::exchange(position_.pending, {});
  // Rows that came from memory belong to no entry, so they get one.
  std::vector<int> entries(pending.size(width), static_cast<int>(position_.files.size()));
  for (int entry = 0; entry < std::ssize(position_.files); ++entry) {
    TakenFile& file = position_.files[entry];
    std::fill_n(entries.begin() + std::exchange(file.first_pending, 0),
                std::exchange(file.pending_rows, 0), entry);
  }
  for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
    HostRows rows;
    for (; end < entries.size() && entries[end] == entries[first]; ++end) {
      rows.append(pending, static_cast<std::int64_t>(end), width);
    }
    if (entries[first] == std::ssize(position_.files)) position_.files.push_back({"-"});
    ready_.push_back({.input = plans_.size(),
                      .input_rows = rows.size(width),
                      .values = rows.values,
                      .labels = rows.labels,
                      .times = rows.times,
                      .ends_in_line = position_.files[entries[first]].ends_in_line});
    plans_.push_back({entries[first]});
  }
}

TakenFile& FreshRows::entry_of(const Chunk& chunk) {
  return position_.files[plans_[chunk.input].entry];
}

std::string FreshRows::row_name(const Chunk& chunk, std::int64_t kept) const {
  const TakenFile& entry = position_.files[plans_[chunk.input].entry];
  const std::string name =
      input_name(is_carried(chunk) ? entry.path : reader_->reader().files()[chunk.input].path);
  return name + (reader_->is_sorted() ? ", sorted row " : ", row ") +
         std::to_string(entry.rows + chunk.position(kept) + 1);
}

SourcePosition FreshRows::position_with(const std::vector<const Chunk*>& waiting) const {
  const int width = reader_->columns();
  SourcePosition now = position_;
  std::vector<const Chunk*> chunks = waiting;
  for (const Chunk& chunk : ready_) {
    if (is_carried(chunk)) chunks.push_back(&chunk);
  }
  for (const Chunk* chunk : chunks) {
    HostRows rows{chunk->values, chunk->labels, chunk->times};
    detail::adopt(reader_->ranks(), chunk->owner, rows.values, rows.labels, rows.times);
    TakenFile& entry = now.files[plans_[chunk->input].entry];
    if (entry.pending_rows == 0) entry.first_pending = now.pending.size(width);
    for (std::int64_t i = 0; i < chunk->rows(); ++i) now.pending.append(rows, i, width);
    entry.pending_rows += chunk->rows();
    entry.ends_in_line = chunk->ends_in_line;
    // Rows that could not be read are taken back with the pending ones, if the input comes again.
    const auto skipped = std::ssize(chunk->skipped);
    entry.rows += skipped;
    entry.skipped_at_end += skipped;
    now.input.rows += skipped;
    now.input.skipped_rows += skipped;
  }
  return now;
}

}  // namespace shoal::io
