#include "stream/intake.hpp"

#include <shoal/detail/message.hpp>
#include <shoal/errors.hpp>
#include <utility>

#include <shoal/io/messages.hpp>

namespace shoal::cli {

using Verdict = TimeGuard::Verdict;

Intake::Intake(Input& input, RowStore kept, const std::string& folder, io::Checkpoint& record,
               Console& console)
    : input_(&input),
      kept_(std::move(kept)),
      kept_rows_(kept_.rows()),
      record_(&record),
      console_(&console),
      entries_(io::enter_files(input.reader().files(), folder, record.files)),
      arrears_(entries_.size()),
      rows_(entries_.size()) {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (entries_[i] < 0 || record.files[entries_[i]].rows == 0) continue;
    const io::TakenFile& file = record.files[entries_[i]];
    arrears_[i] = {file.rows, file.digest};
    console.note("passing over " + counted(file.rows, "row") + " of " +
                 input.reader().files()[i].path + ", which the stream has taken");
  }
}

io::Chunk* Intake::next() {
  // Files can be read again. What has left a pipe must be taken now, or never.
  if (input_->is_interrupted() && input_->reader().repeatable()) {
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

std::optional<int> Intake::next_owner() {
  if (!ended_ && held_.empty()) read();
  return held_.empty() ? std::nullopt : std::optional(held_.front().owner);
}

double Intake::read_ahead(std::int64_t rows) {
  const auto wants_rows = [&] {
    std::int64_t count = 0;
    for (const io::Chunk& chunk : held_) count += chunk.rows();
    return !ended_ && count < rows;
  };
  if (horizon_ && !wants_rows()) return *horizon_;
  if (!horizon_) replay_.emplace(record_->guard);
  while (wants_rows()) read();
  return horizon_.emplace(judge_held());
}

double Intake::judge_held() {
  std::vector<double> times;
  for (const io::Chunk& chunk : held_) {
    times.insert(times.end(), chunk.times.begin(), chunk.times.end());
  }
  if (replay_) record_->guard = std::exchange(replay_, {})->finish(times, ended_);
  TimeGuard guard = record_->guard;
  std::span<const double> left = times;
  for (; !left.empty(); left = left.subspan(1)) {
    const Verdict verdict = guard.judge(left, ended_);
    if (verdict != Verdict::accepted && !is_skipped(verdict)) break;
  }
  if (left.empty() && ended_ && !failure_) return INFINITY;
  return guard.accepted > 0 ? guard.newest : -INFINITY;
}

const io::Chunk* Intake::next_until(double time) {
  if (held_.empty() || std::exchange(wants_more_, false) || time < waiting_time_) return nullptr;
  hand_out(time);
  return &out_;
}

void Intake::hand_out(double until) {
  spare_ = std::exchange(out_, std::move(held_.front()));
  held_.pop_front();
  wants_more_ = false;
  const bool is_shared = !input_->ranks().alone() && !out_.times.empty();
  const std::uint64_t digest = is_shared ? screen_shared_times() : screen_times(until);
  for (const std::string& warning : std::exchange(warnings_, {})) console_->warn(warning);

  rows_[out_.input] += out_.input_rows;
  record_->input_rows += out_.input_rows;
  record_->skipped_rows += std::ssize(out_.skipped);
  if (const int entry = entries_[out_.input]; entry >= 0) {
    record_->files[entry].rows += out_.input_rows;
    record_->files[entry].digest += digest;
  }
}

void Intake::read() try {
  io::Chunk* chunk = kept_.next();
  if (chunk != nullptr) {
    const std::int64_t done = kept_rows_ - kept_.rows();
    const double share = static_cast<double>(done) / static_cast<double>(kept_rows_);
    console_->progress(done, input_->reader().repeatable() ? std::optional(share) : std::nullopt);
  } else {
    chunk = input_->next();
    // A pipe's reader ends by itself, after the rows that it has.
    const bool can_stop = chunk == nullptr || input_->reader().repeatable();
    if (can_stop && input_->is_interrupted()) {
      // A file has not ended, so its held times must not be judged as if they were the last.
      if (input_->reader().repeatable()) held_.clear();
      throw Error("stopped by a signal");
    }
  }
  if (chunk != nullptr && chunk->input_rows == 0) return;

  for (; settled_ < (chunk != nullptr ? chunk->input : arrears_.size()); ++settled_) {
    if (arrears_[settled_].rows > 0) fail_changed(settled_);
  }
  ended_ = chunk == nullptr;
  if (ended_) return;
  pass_over(*chunk);
  if (chunk->input_rows > 0) held_.push_back(std::exchange(*chunk, std::move(spare_)));
} catch (const Error& error) {
  failure_ = error.what();
  ended_ = true;
}

void Intake::pass_over(io::Chunk& chunk) {
  Arrears& arrears = arrears_[chunk.input];
  if (arrears.rows == 0) return;
  io::Chunk rest = io::split_off(input_->ranks(), chunk, std::min(arrears.rows, chunk.input_rows));
  if (replay_) replay_->pass(chunk.times);
  arrears.rows -= chunk.input_rows;
  arrears.digest -= chunk.digest;
  rows_[chunk.input] += chunk.input_rows;
  if (arrears.rows == 0 && arrears.digest != 0) fail_changed(chunk.input);
  chunk = std::move(rest);
}

void Intake::fail_changed(std::size_t input) const {
  throw DataError(input_->reader().files()[input].path + " has changed within the " +
                  counted(record_->files[entries_[input]].rows, "row") +
                  " that were taken from it; if all its rows are new, rename it or pipe it in");
}

std::vector<double> Intake::times_ahead() const {
  std::vector<double> times = out_.times;
  for (const io::Chunk& later : held_) {
    const auto count = std::min<std::ptrdiff_t>(std::ssize(later.times), TimeGuard::lookahead);
    times.insert(times.end(), later.times.begin(), later.times.begin() + count);
  }
  return times;
}

bool Intake::is_skipped(Verdict verdict) const {
  return verdict == Verdict::ahead || (verdict == Verdict::late && record_->skip_bad_rows);
}

std::uint64_t Intake::screen_shared_times() {
  const HostCommunicator& ranks = input_->ranks();
  const int owner = out_.owner;
  const std::int64_t rows = out_.rows();
  std::uint64_t digest = input_->owns(out_) ? screen_times(INFINITY) : 0;
  struct Outcome {
    TimeGuard guard;
    bool is_whole;
  };
  const Outcome outcome = ranks.value_of(owner, Outcome{record_->guard, out_.rows() == rows});
  record_->guard = outcome.guard;
  if (outcome.is_whole) return out_.digest;

  std::size_t held = held_.size();
  detail::adopt(ranks, owner, digest, held, wants_more_, ended_, reversed_, reported_, failure_,
                warnings_);
  io::share_outline(ranks, out_);
  if (held == 0) held_.clear();
  if (wants_more_) {
    if (ranks.rank() != owner) held_.push_front({.owner = owner});
    io::share_outline(ranks, held_.front());
  }
  return digest;
}

std::uint64_t Intake::screen_times(double until) {
  const std::vector<double> times = times_ahead();
  std::vector<std::int64_t> skipped;
  for (std::int64_t row = 0; row < std::ssize(out_.times); ++row) {
    const std::span<const double> ahead = std::span(times).subspan(row);
    const bool waits =
        times[row] > until && TimeGuard(record_->guard).judge(ahead, ended_) == Verdict::accepted;
    if (waits) waiting_time_ = times[row];
    const Verdict verdict = waits ? Verdict::undecided : record_->guard.judge(ahead, ended_);
    if (verdict == Verdict::accepted) continue;
    if (verdict == Verdict::undecided) {
      held_.push_front(out_.split_off(out_.position(row)));
      wants_more_ = true;
    } else if (is_skipped(verdict)) {
      if (!std::exchange(reported_[verdict == Verdict::ahead ? 1 : 0], true)) {
        warnings_.push_back("skipped " + complaint(verdict, row));
      }
      skipped.push_back(row);
    } else {
      reversed_ = verdict == Verdict::reversed;
      failure_ = complaint(verdict, row) +
                 (reversed_ ? "; the times run backwards, so sort the rows oldest first"
                            : "; sort the rows oldest first, raise --max-lateness, or pass "
                              "--skip-bad-rows");
      out_.split_off(out_.position(row));
      held_.clear();
      ended_ = true;
    }
  }
  const std::uint64_t digest = out_.digest;
  out_.skip(skipped);
  return digest;
}

std::string Intake::complaint(Verdict verdict, std::int64_t kept) const {
  const io::TimeColumn& column = record_->time;
  const double newest = record_->guard.newest;
  const double time = out_.times[kept];
  const std::string start = io::input_name(input_->reader().files()[out_.input].path) + ", row " +
                            std::to_string(rows_[out_.input] + out_.position(kept) + 1) +
                            ": the time " + column.text(time);
  if (verdict == Verdict::ahead) return start + " is far in the future of the rows around it";
  const double lag = newest - time;
  return start + " is " + (column.dates ? fixed(lag, 3) + "s" : column.text(lag)) +
         " behind an earlier row's, " + column.text(newest);
}

}  // namespace shoal::cli
