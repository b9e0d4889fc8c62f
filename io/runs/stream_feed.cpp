#include "stream_feed.hpp"

#include <shoal/each_rank.hpp>

namespace shoal::io {
namespace {

using Cause = SourceFailure::Cause;

/// The seconds for which a pipe's rows may wait for a full buffer. Someone
/// who reads the printed rows should get them sooner.
constexpr double flush_patience = 1;
constexpr double printing_patience = 0.1;

/// What rank 0 has all ranks do after some rows.
struct Decision {
  bool save;
  bool stop;
};

}  // namespace

StreamFeed::StreamFeed(const StreamRunOptions& options, const StreamSetup& setup, InputSet& inputs,
                       RowSource& source, RowSink& sink, std::optional<StreamFolder>& folder,
                       Context context)
    : inputs_(inputs),
      source_(source),
      sink_(sink),
      folder_(folder),
      context_(std::move(context)),
      is_live_(!inputs.repeatable()),
      prints_rows_(options.print_rows),
      watches_(options.watch),
      saved_rows_(setup.earlier ? setup.earlier->rows() : 0),
      checkpoints_(options.checkpoint_every, source.record().rows),
      flushes_(setup.stream_options(context_.ranks.size()).buffer,
               options.print_rows ? printing_patience : flush_patience) {
  if (const ClusterMemory memory = setup.memory(); memory.track_every) {
    on_first_rank(context_.ranks,
                  [&] { periods_ = folder_->open_track_files(setup.schema, memory.history); });
    if (periods_) sink_.observe_periods([this](const Period& period) { periods_->add(period); });
  }
  const InputRecord earlier = source.record();
  if (watches_ && context_.ranks.rank() == 0) {
    watched_.emplace(column_titles(inputs.own().front().reader().kept_columns()), earlier.rows,
                     context_.interrupted);
  }
  if (!prints_rows_) return;
  if (context_.ranks.rank() == 0) {
    printer_.emplace(earlier.rows, earlier.rows - earlier.skipped_rows, context_.interrupted);
  }
  sink_.observe([this](auto... placements) {
    if (printer_) printer_->place(placements...);
  });
}

StreamFeed::~StreamFeed() {
  if (prints_rows_) sink_.observe(nullptr);
  sink_.observe_periods(nullptr);
}

std::optional<std::string> StreamFeed::run() {
  context_.diagnostics.begin(Activity::clustering);
  take_rows(true);
  std::optional<SourceFailure> failure = first_failure();
  // The last checkpoint comes before the pending rows and the flush, so that a later run goes on as
  // if this one had not ended.
  ClustererState last = checkpoint();
  if (!failure) {
    source_.release_pending();
    take_rows(false);
    failure = first_failure();
    if (failure) last = checkpoint();
  }
  if (watched_) try_printing([&] { watched_->finish(); });
  if (!failure || context_.ranks.value_of(0, is_worth_saving(*failure, last))) {
    save_last(last, failure);
  }

  sink_.record_position(source_.position());
  sink_.flush();
  if (printer_) try_printing([&] { printer_->print(); });
  write_periods();
  if (!failure) failure = first_failure();
  if (!failure)
    on_first_rank(context_.ranks, [&] {
      if (periods_) periods_->flush();
    });
  if (!failure) return {};
  if (saved_rows_ == 0) throw Error(failure->message);
  const std::string rows = counted(saved_rows_, "row");
  if (failure->cause == Cause::signal && is_live_ && last.rows() > last.input.skipped_rows) {
    context_.diagnostics.warn("a signal has ended the input, after " + rows);
    return failure->message + "; the result and the checkpoint hold " + rows +
           ", and --resume carries on from there";
  }
  throw Error(failure->message + "; the checkpoint holds " + rows +
              ", and --resume carries on from there" +
              (failure->cause == Cause::signal ? "" : ", or --force starts afresh"));
}

void StreamFeed::take(const Chunk& chunk) {
  const FilteredRows rows{chunk.values, chunk.labels, chunk.times};
  if (printer_) printer_->expect(chunk);
  if (!watches_) {
    if (chunk.rows() > 0) sink_.take(rows);
    return;
  }
  Labels labels = chunk.rows() > 0 ? sink_.watch(rows) : Labels{};
  if (watched_) try_printing([&] { watched_->print(chunk, std::move(labels)); });
}

void StreamFeed::take_rows(bool may_save) {
  while (const Chunk* chunk = source_.next()) {
    take(*chunk);
    if (is_live_ && may_save &&
        context_.ranks.value_of(0, flushes_.is_due(chunk->rows(), inputs_.seconds()))) {
      sink_.flush();
      has_waited_ = true;
    }
    if (printer_) try_printing([&] { printer_->print(); });
    write_periods();
    const Decision decision =
        context_.ranks.value_of(0, Decision{may_save && checkpoints_.is_due(source_.record().rows),
                                            !is_live_ && !print_failure_.empty()});
    // A row that a checkpoint holds is not printed again, so it must be out first.
    if (decision.save && watched_) try_printing([&] { watched_->finish(); });
    if (decision.save) save_on_the_way();
    if (decision.stop) return;
  }
}

void StreamFeed::write_periods() try {
  if (periods_) periods_->flush();
} catch (const IoError& error) {
  // The lines wait for the next try, and the end of the run fails if they are still not written.
  if (!std::exchange(has_warned_, true))
    context_.diagnostics.warn(std::string(error.what()) + "; the run goes on, and will try again");
}

void StreamFeed::try_printing(const std::function<void()>& print) try {
  print();
} catch (const IoError& error) {
  print_failure_ = error.what();
  printer_.reset();
  watched_.reset();
  // The rows that have left a pipe are still to be taken.
  for (CheckedReader& reader : inputs_.own()) reader.end_early();
}

std::optional<SourceFailure> StreamFeed::first_failure() const {
  const std::string message = context_.ranks.list_of(0, print_failure_);
  std::optional<SourceFailure> of_source = source_.failure();
  if (message.empty()) return of_source;
  return SourceFailure{message, context_.ranks.value_of(0, context_.is_interrupted())
                                    ? Cause::signal
                                    : Cause::error};
}

bool StreamFeed::is_worth_saving(const SourceFailure& failure, const ClustererState& state) const {
  if (!folder_ || state.rows() <= state.input.skipped_rows) return false;
  if (has_saved_) return true;
  if (is_live_) return state.rows() != saved_rows_;
  // Files can be read again, so a failed start leaves the folder as it was.
  return state.rows() > saved_rows_ && failure.cause != Cause::reversed &&
         (folder_->resumes() || !folder_->replaces());
}

ClustererState StreamFeed::checkpoint() {
  const Stopwatch watch;
  sink_.record_position(source_.position());
  ClustererState state = sink_.state();
  state_seconds_ = watch.seconds();
  return state;
}

void StreamFeed::save(const ClustererState& state, bool keeps) {
  const Stopwatch watch;
  context_.diagnostics.collect(context_.ranks);
  on_first_rank(context_.ranks, [&] { folder_->save_checkpoint(state, keeps); });
  checkpoints_.saved(source_.record().rows, state_seconds_ + watch.seconds());
  saved_rows_ = context_.ranks.value_of(0, state.rows());
  has_saved_ = true;
}

void StreamFeed::save_on_the_way() try {
  // Whoever reads a live stream's checkpoints should find the same ids in each. The ids of a stream
  // that never waits do not depend on when its checkpoints fall.
  if (has_waited_) sink_.keep_present_ids();
  save(checkpoint(), true);
  has_warned_ = false;
} catch (const IoError& error) {
  // The rows of a pipe exist nowhere else, and a full disk may have room again later.
  if (!is_live_) throw;
  checkpoints_.saved(checkpoints_.rows(), 0);
  if (!std::exchange(has_warned_, true)) {
    context_.diagnostics.warn(std::string(error.what()) + "; the run goes on, and will try again");
  }
}

void StreamFeed::save_last(ClustererState& state, const std::optional<SourceFailure>& failure) try {
  if (folder_ && failure && failure->cause != Cause::signal) {
    state.input.failed_attempt = folder_->attempt();
  }
  save(state, is_live_ || failure);
} catch (const IoError& error) {
  if (!is_live_) throw;
  throw IoError(std::string(error.what()) + "; the last " +
                counted(state.rows() - saved_rows_, "row") +
                " that were read are not saved, and the checkpoint holds " + grouped(saved_rows_));
}

}  // namespace shoal::io
