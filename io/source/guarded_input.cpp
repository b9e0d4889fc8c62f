#include "guarded_input.hpp"

#include <shoal/detail/message.hpp>
#include <shoal/io/messages.hpp>
#include <utility>

#include "store/taken_files.hpp"

namespace shoal::io {

using Verdict = TimeGuard::Verdict;

GuardedInput::GuardedInput(CheckedReader& reader, RowCache cached, const SourceStart& start)
    : reader_(&reader),
      cached_(std::move(cached)),
      cached_rows_(cached_.rows()),
      time_(start.time),
      diagnostics_(start.context.diagnostics),
      record_(start.position.input),
      filter_{record_.guard, record_.skip_bad_rows},
      files_(start.position.files),
      entries_(enter_files(reader.reader().files(), start.folder, files_)),
      prefixes_(entries_.size()),
      rows_(entries_.size()) {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (entries_[i] < 0 || files_[entries_[i]].rows == 0) continue;
    const TakenFile& file = files_[entries_[i]];
    prefixes_[i] = {file.rows, file.digest};
    diagnostics_.note("passing over " + counted(file.rows, "row") + " of " +
                      reader.reader().files()[i].path + ", which the stream has taken");
  }
}

Chunk* GuardedInput::next() {
  // A file can stop at once, since it can be read again. Rows that have left a pipe must be taken.
  if (reader_->is_interrupted() && reader_->reader().repeatable()) {
    failure_ = "stopped by a signal";
    return nullptr;
  }
  if (!ended_ && (held_.empty() || wants_more_)) read();
  if (held_.empty()) {
    out_ = {};
    return ended_ ? nullptr : &out_;
  }
  hand_out(INFINITY);
  return &out_;
}

std::optional<int> GuardedInput::next_owner() {
  if (!ended_ && held_.empty()) read();
  return held_.empty() ? std::nullopt : std::optional(held_.front().owner);
}

double GuardedInput::read_ahead(std::int64_t rows) {
  const auto wants_rows = [&] {
    std::int64_t count = 0;
    for (const Chunk& chunk : held_) count += chunk.rows();
    return !ended_ && count < rows;
  };
  if (horizon_ && !wants_rows()) return *horizon_;
  if (!horizon_) replay_.emplace(filter_.guard);
  while (wants_rows()) read();
  return horizon_.emplace(judge_held());
}

double GuardedInput::judge_held() {
  std::vector<double> times;
  for (const Chunk& chunk : held_) {
    times.insert(times.end(), chunk.times.begin(), chunk.times.end());
  }
  if (replay_) filter_.guard = std::exchange(replay_, {})->finish(times, ended_);
  TimeGuard guard = filter_.guard;
  std::span<const double> left = times;
  for (; !left.empty(); left = left.subspan(1)) {
    const Verdict verdict = guard.judge(left, ended_);
    if (verdict != Verdict::accepted && !filter_.skips(verdict)) break;
  }
  if (left.empty() && ended_ && !failure_) return INFINITY;
  return guard.accepted > 0 ? guard.newest : -INFINITY;
}

const Chunk* GuardedInput::next_until(double time) {
  if (held_.empty() || std::exchange(wants_more_, false) || time < waiting_time_) return nullptr;
  hand_out(time);
  return &out_;
}

void GuardedInput::hand_out(double until) {
  spare_ = std::exchange(out_, std::move(held_.front()));
  held_.pop_front();
  wants_more_ = false;
  const bool is_shared = !reader_->ranks().alone() && !out_.times.empty();
  const std::uint64_t digest = is_shared ? filter_shared_times() : filter_times(until);
  for (const std::string& warning : std::exchange(warnings_, {})) diagnostics_.warn(warning);

  rows_[out_.input] += out_.input_rows;
  record_.rows += out_.input_rows;
  record_.skipped_rows += std::ssize(out_.skipped);
  if (const int entry = entries_[out_.input]; entry >= 0) {
    files_[entry].rows += out_.input_rows;
    files_[entry].digest += digest;
  }
}

void GuardedInput::read() try {
  Chunk* chunk = cached_.next();
  if (chunk != nullptr) {
    const std::int64_t done = cached_rows_ - cached_.rows();
    const double share = static_cast<double>(done) / static_cast<double>(cached_rows_);
    diagnostics_.progress(done,
                          reader_->reader().repeatable() ? std::optional(share) : std::nullopt);
  } else {
    chunk = reader_->next();
    // A pipe's reader ends by itself, after the rows that it has.
    const bool can_stop = chunk == nullptr || reader_->reader().repeatable();
    if (can_stop && reader_->is_interrupted()) {
      // A file has not ended, so its held times must not be judged as if they were the last.
      if (reader_->reader().repeatable()) held_.clear();
      throw Error("stopped by a signal");
    }
  }
  if (chunk != nullptr && chunk->input_rows == 0) return;

  for (; finished_ < (chunk != nullptr ? chunk->input : prefixes_.size()); ++finished_) {
    if (prefixes_[finished_].rows > 0) fail_changed(finished_);
  }
  ended_ = chunk == nullptr;
  if (ended_) return;
  pass_over(*chunk);
  if (chunk->input_rows > 0) held_.push_back(std::exchange(*chunk, std::move(spare_)));
} catch (const Error& error) {
  failure_ = error.what();
  ended_ = true;
}

void GuardedInput::pass_over(Chunk& chunk) {
  TakenPrefix& prefix = prefixes_[chunk.input];
  if (prefix.rows == 0) return;
  Chunk rest = split_off(reader_->ranks(), chunk, std::min(prefix.rows, chunk.input_rows));
  if (replay_) replay_->pass(chunk.times);
  prefix.rows -= chunk.input_rows;
  prefix.digest -= chunk.digest;
  rows_[chunk.input] += chunk.input_rows;
  if (prefix.rows == 0 && prefix.digest != 0) fail_changed(chunk.input);
  chunk = std::move(rest);
}

void GuardedInput::fail_changed(std::size_t input) const {
  throw DataError(reader_->reader().files()[input].path + " has changed within the " +
                  counted(files_[entries_[input]].rows, "row") +
                  " that were taken from it; if all its rows are new, rename it or pipe it in");
}

std::vector<double> GuardedInput::times_ahead() const {
  std::vector<double> times = out_.times;
  for (const Chunk& later : held_) {
    const auto count = std::min<std::ptrdiff_t>(std::ssize(later.times), TimeGuard::lookahead);
    times.insert(times.end(), later.times.begin(), later.times.begin() + count);
  }
  return times;
}

std::uint64_t GuardedInput::filter_shared_times() {
  const HostCommunicator& ranks = reader_->ranks();
  const int owner = out_.owner;
  const std::int64_t rows = out_.rows();
  std::uint64_t digest = reader_->owns(out_) ? filter_times(INFINITY) : 0;
  struct Filtered {
    TimeFilter filter;
    bool is_whole;
  };
  const Filtered outcome = ranks.value_of(owner, Filtered{filter_, out_.rows() == rows});
  filter_ = outcome.filter;
  if (outcome.is_whole) return out_.digest;

  std::size_t held = held_.size();
  detail::adopt(ranks, owner, digest, held, wants_more_, ended_, reversed_, failure_, warnings_);
  share_outline(ranks, out_);
  if (held == 0) held_.clear();
  if (wants_more_) {
    if (ranks.rank() != owner) held_.push_front({.owner = owner});
    share_outline(ranks, held_.front());
  }
  return digest;
}

std::uint64_t GuardedInput::filter_times(double until) {
  const std::vector<double> times = times_ahead();
  const TimeFilter::Outcome outcome =
      filter_.apply({times, std::ssize(out_.times), ended_, until}, time_, [&](std::int64_t row) {
        return input_name(reader_->reader().files()[out_.input].path) + ", row " +
               std::to_string(rows_[out_.input] + out_.position(row) + 1);
      });
  warnings_ = outcome.warnings;
  if (outcome.reached_until) waiting_time_ = times[outcome.end];
  if (outcome.failure) {
    failure_ = outcome.failure;
    reversed_ = outcome.reversed;
    out_.split_off(out_.position(outcome.end));
    held_.clear();
    ended_ = true;
  } else if (outcome.end < std::ssize(out_.times)) {
    held_.push_front(out_.split_off(out_.position(outcome.end)));
    wants_more_ = true;
  }
  const std::uint64_t digest = out_.digest;
  out_.skip(outcome.skipped);
  return digest;
}

std::optional<SourceFailure> GuardedInput::failure() const {
  return failure_ ? std::optional(SourceFailure{*failure_, reversed_}) : std::nullopt;
}

InputRecord GuardedInput::record() const {
  InputRecord record = record_;
  record.guard = filter_.guard;
  return record;
}

}  // namespace shoal::io
