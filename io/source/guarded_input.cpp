#include "guarded_input.hpp"

#include <algorithm>
#include <shoal/detail/message.hpp>

namespace shoal::io {
namespace {

using Verdict = TimeGuard::Verdict;
using Cause = SourceFailure::Cause;
using LateRows = TimeFilter::LateRows;

/// A pipe's row waits this many seconds for all the later rows that could bear on its time.
constexpr double verdict_patience = 1;

LateRows late_rows_of(const InputRecord& record, const CheckedReader& reader) {
  if (!reader.reader().repeatable()) return LateRows::outlast;
  return record.skip_bad_rows ? LateRows::skip : LateRows::stop;
}

}  // namespace

GuardedInput::GuardedInput(CheckedReader& reader, RowCache cached, const SourceStart& start)
    : reader_(&reader),
      rows_(reader, std::move(cached), start),
      time_(start.time),
      diagnostics_(start.context.diagnostics),
      filter_{start.position.input.guard, late_rows_of(start.position.input, reader)},
      undecided_since_(reader.seconds()) {}

Chunk* GuardedInput::next() {
  // A file can stop at once, since it can be read again. Rows that have left a pipe must be taken.
  if (!ended_ && reader_->is_interrupted() && reader_->reader().repeatable()) {
    end(SourceFailure{"stopped by a signal", Cause::signal});
  }
  const bool waited = wants_more_;
  const bool was_ended = ended_;
  if (!ended_ && (held_.empty() || wants_more_ || stays_pending(held_.front()))) read();
  if (held_.empty() || stays_pending(held_.front()) || (was_ended && waited)) {
    out_ = {};
    if (is_last() && !failure_) {
      const bool allows_late = record().skip_bad_rows;
      const auto fault = filter_.final_fault(allows_late ? 0 : handed_out_, time_);
      if (fault) failure_ = {*fault, Cause::reversed};
    }
    return ended_ ? nullptr : &out_;
  }
  hand_out(INFINITY);
  return &out_;
}

std::optional<int> GuardedInput::next_owner() {
  if (!ended_ && held_.empty()) read();
  return held_.empty() ? std::nullopt : std::optional(held_.front().owner);
}

void GuardedInput::release_pending() { keeps_pending_ = wants_more_ = false; }

bool GuardedInput::stays_pending(const Chunk& chunk) const {
  return keeps_pending_ && chunk.ends_in_line && rows_.is_last_input(chunk);
}

double GuardedInput::read_ahead(std::int64_t rows) {
  const auto wants_rows = [&] {
    std::int64_t count = 0;
    for (const Chunk& chunk : held_) count += chunk.rows();
    return !ended_ && count < rows;
  };
  if (horizon_ && !wants_rows()) return *horizon_;
  if (!horizon_) replay_.emplace(filter_.guard);
  keeps_pending_ = filter_.may_set_back = false;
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
    const Verdict verdict = guard.judge(left, {ended_});
    if (verdict != Verdict::accepted && !filter_.skips(verdict)) break;
  }
  if (left.empty() && ended_ && !failure_) {
    if (const auto fault = TimeFilter{guard}.final_fault(0, time_)) {
      failure_ = {*fault, Cause::reversed};
    } else {
      return INFINITY;
    }
  }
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
  const TimeFilter::Outcome outcome = judge(until);
  for (const std::string& warning : outcome.warnings) diagnostics_.warn(warning);
  if (outcome.end < out_.rows()) {
    held_.push_front(split_off(reader_->ranks(), out_, out_.position(outcome.end)));
    wants_more_ = true;
  }
  if (outcome.failure) {
    end(SourceFailure{*outcome.failure, outcome.reversed ? Cause::reversed : Cause::error});
    drop_held();
  }
  enter_rows(out_, rows_.entry_of(out_));
  if (!outcome.skipped.empty()) {
    if (reader_->owns(out_)) out_.skip(outcome.skipped);
    share_outline(reader_->ranks(), out_);
  }
  InputRecord& record = rows_.position().input;
  record.rows += out_.input_rows;
  record.skipped_rows += std::ssize(out_.skipped);
  handed_out_ += out_.input_rows;
  if (out_.input_rows > 0) undecided_since_ = reader_->seconds();
}

void GuardedInput::read() try {
  Chunk* const chunk = rows_.next([&](std::span<const double> times) {
    if (replay_) replay_->pass(times);
  });
  if (chunk == nullptr) return end({});
  if (chunk->input_rows == 0) return;
  if (held_.empty()) undecided_since_ = reader_->seconds();
  if (stays_pending(*chunk) && chunk->input_rows > 1) {
    Chunk line = split_off(reader_->ranks(), *chunk, chunk->input_rows - 1);
    held_.push_back(std::move(*chunk));
    held_.push_back(std::move(line));
  } else {
    held_.push_back(std::exchange(*chunk, std::move(spare_)));
  }
} catch (const Error& error) {
  end(SourceFailure{error.what(), reader_->is_interrupted() ? Cause::signal : Cause::error});
}

void GuardedInput::end(std::optional<SourceFailure> failure) {
  ended_ = true;
  failure_ = std::move(failure);
  if (failure_ && failure_->cause == Cause::signal && reader_->reader().repeatable()) drop_held();
}

void GuardedInput::drop_held() {
  std::erase_if(held_, [&](const Chunk& chunk) { return !rows_.is_carried(chunk); });
  wants_more_ = true;
}

std::vector<double> GuardedInput::times_ahead() const {
  std::vector<double> times = out_.times;
  for (const Chunk& later : held_) {
    const auto wanted = std::ssize(out_.times) - std::ssize(times) + int{TimeGuard::lookahead};
    if (wanted == 0 || stays_pending(later)) break;
    const auto first = later.times.begin();
    times.insert(times.end(), first, first + std::min(std::ssize(later.times), wanted));
  }
  return times;
}

TimeFilter::Outcome GuardedInput::judge(double until) {
  const HostCommunicator& ranks = reader_->ranks();
  TimeFilter::Outcome outcome;
  if (out_.times.empty()) return {.end = out_.rows()};
  if (reader_->owns(out_)) {
    const std::vector<double> times = times_ahead();
    const bool overdue =
        !reader_->reader().repeatable() && reader_->seconds() - undecided_since_ > verdict_patience;
    outcome = filter_.apply({times, out_.rows(), is_last(), until, overdue}, time_,
                            [&](std::int64_t row) { return rows_.row_name(out_, row); });
    if (outcome.reached_until) waiting_time_ = times[outcome.end];
  }
  detail::adopt(ranks, out_.owner, filter_, outcome.end, outcome.skipped, outcome.failure,
                outcome.reversed, outcome.warnings);
  return outcome;
}

InputRecord GuardedInput::record() const {
  InputRecord record = rows_.position().input;
  record.guard = filter_.guard;
  return record;
}

SourcePosition GuardedInput::position() const {
  // Rows that have left a pipe must be kept. Those of a file are kept once it has ended, since the
  // next run may not name it.
  const bool keeps_all = keeps_pending_ && (ended_ || !reader_->reader().repeatable());
  std::vector<const Chunk*> waiting;
  for (const Chunk& chunk : held_) {
    if (keeps_all || rows_.is_carried(chunk)) waiting.push_back(&chunk);
  }
  SourcePosition now = rows_.position_with(waiting);
  now.input.guard = filter_.guard;
  return now;
}

}  // namespace shoal::io
