#include "stream_feed.hpp"

#include <shoal/each_rank.hpp>

namespace shoal::io {
namespace {

/// The seconds for which a pipe's rows may wait for their scaling, and for a full buffer. Someone
/// who reads the printed rows should get them sooner.
constexpr double scaling_patience = 5;
constexpr double flush_patience = 1;
constexpr double printing_patience = 0.1;

/// What rank 0 has all ranks do after some rows.
struct Decision {
  bool save;
  bool stop;
};

}  // namespace

StreamFeed::StreamFeed(const StreamRunOptions& options, int buffer, const InputSet& inputs,
                       RowSource& source, RowSink& sink, std::optional<StreamFolder>& folder,
                       Context context)
    : inputs_(inputs),
      source_(source),
      sink_(sink),
      folder_(folder),
      context_(std::move(context)),
      is_live_(!inputs.repeatable()),
      prints_rows_(options.print_rows),
      waited_at_start_(inputs.seconds()),
      checkpoints_(options.checkpoint_every, source.record().rows),
      flushes_(buffer, options.print_rows ? printing_patience : flush_patience) {
  if (!prints_rows_) return;
  const InputRecord earlier = source.record();
  if (context_.ranks.rank() == 0)
    printer_.emplace(earlier.rows, earlier.rows - earlier.skipped_rows);
  sink_.observe([this](auto... placements) {
    if (printer_) printer_->place(placements...);
  });
}

StreamFeed::~StreamFeed() {
  if (prints_rows_) sink_.observe(nullptr);
}

void StreamFeed::run() {
  context_.diagnostics.begin(Activity::clustering);
  std::optional<SourceFailure> failure = take_all_rows();
  const bool can_print = !failure;
  if (!failure) failure = source_.failure();
  // The last checkpoint comes before the flush, so that a later run goes on as if this one had not
  // ended.
  if (!failure) {
    sink_.end_input(!is_live_);
    save(false);
  } else if (context_.ranks.value_of(0, is_worth_saving(*failure))) {
    save(true);
  }
  sink_.flush();
  if (can_print) {
    on_first_rank(context_.ranks, [&] {
      if (printer_) printer_->print();
    });
  }
  if (!failure) return;
  if (checkpoints_.rows() == 0) throw Error(failure->message);
  throw Error(failure->message + "; the checkpoint holds " + counted(checkpoints_.rows(), "row") +
              ", and --resume carries on from there");
}

std::optional<SourceFailure> StreamFeed::take_all_rows() {
  while (const Chunk* chunk = source_.next()) {
    if (printer_) printer_->expect(*chunk);
    if (chunk->rows() > 0) sink_.take({chunk->values, chunk->labels, chunk->times});
    if (is_live_) hurry_slow_rows(chunk->rows());
    std::optional<SourceFailure> failure;
    try {
      if (printer_) printer_->print();
    } catch (const IoError& error) {
      failure = {error.what()};
    }
    // Files that are about to be refused for their scaling must leave the folder free for a rerun.
    const bool may_save = is_live_ || !sink_.may_refuse_rows();
    const Decision decision = context_.ranks.value_of(
        0, Decision{may_save && checkpoints_.is_due(source_.record().rows), failure.has_value()});
    if (decision.save) save(true);
    if (decision.stop) return failure.value_or(SourceFailure{});
  }
  return {};
}

void StreamFeed::hurry_slow_rows(std::int64_t new_rows) {
  const HostCommunicator& ranks = context_.ranks;
  untimed_rows_ += new_rows;
  if (sink_.needs_scaling()) {
    const InputRecord input = source_.record();
    const bool is_due = inputs_.seconds() - waited_at_start_ > scaling_patience &&
                        input.rows - input.skipped_rows >= least_scaling_rows;
    if (!ranks.value_of(0, is_due)) return;
    sink_.fit_scaling(ScalingSource::first_rows);
  }
  if (ranks.value_of(0, flushes_.is_due(std::exchange(untimed_rows_, 0), inputs_.seconds()))) {
    sink_.flush();
  }
}

bool StreamFeed::is_worth_saving(const SourceFailure& failure) const {
  const InputRecord input = source_.record();
  if (!folder_ || input.rows <= std::max(checkpoints_.rows(), input.skipped_rows)) return false;
  // Files can be read again, so a failed start must not cost the result that was there.
  return is_live_ || !(failure.reversed || folder_->holds_another());
}

void StreamFeed::save(bool replaces) {
  const Stopwatch watch;
  const SourcePosition position = source_.position();
  sink_.record_position(position);
  const ClustererState checkpoint = sink_.state();
  context_.diagnostics.collect(context_.ranks);
  on_first_rank(context_.ranks, [&] {
    folder_->save_checkpoint(checkpoint);
    if (replaces) folder_->remove_outdated();
  });
  checkpoints_.saved(position.input.rows, watch.seconds());
}

}  // namespace shoal::io
