#pragma once

#include <shoal/io/stream_run.hpp>

#include "live.hpp"
#include "source/row_source.hpp"
#include "store/checkpoint_timer.hpp"
#include "store/stream_folder.hpp"
#include "watch_printer.hpp"

namespace shoal::io {

/// The main loop of a stream, which moves rows from a source to a sink and saves checkpoints. All
/// ranks run it together. Whatever depends on a clock is decided by rank 0.
class StreamFeed {
 public:
  /// Only rank 0 has a `folder`.
  StreamFeed(const StreamRunOptions& options, const StreamSetup& setup, InputSet& inputs,
             RowSource& source, RowSink& sink, std::optional<StreamFolder>& folder,
             Context context);
  StreamFeed(const StreamFeed&) = delete;
  StreamFeed& operator=(const StreamFeed&) = delete;
  ~StreamFeed();

  /// Takes the source to its end, as StreamRun::feed() describes, and returns its interruption.
  [[nodiscard]] std::optional<std::string> run();

  [[nodiscard]] double checkpoint_seconds() const { return checkpoints_.seconds(); }

 private:
  /// Takes rows until the source ends, or until stdout is closed.
  void take_rows(bool may_save);
  void take(const Chunk& chunk);
  /// Calls print(), and ends the printing and the input if stdout fails.
  void try_printing(const std::function<void()>& print);
  void write_periods();
  [[nodiscard]] std::optional<SourceFailure> first_failure() const;
  [[nodiscard]] bool is_worth_saving(const SourceFailure& failure,
                                     const ClustererState& state) const;
  [[nodiscard]] ClustererState checkpoint();
  /// `keeps` is as in StreamFolder::save_checkpoint().
  void save(const ClustererState& state, bool keeps);
  void save_on_the_way();
  void save_last(ClustererState& state, const std::optional<SourceFailure>& failure);

  InputSet& inputs_;
  RowSource& source_;
  RowSink& sink_;
  std::optional<StreamFolder>& folder_;
  Context context_;
  bool is_live_;  ///< whether the input cannot be read again
  bool prints_rows_;
  bool watches_;
  std::int64_t saved_rows_;  ///< in the store's checkpoint
  bool has_saved_ = false;
  bool has_waited_ = false;   ///< whether the stream has outrun its input
  bool has_warned_ = false;   ///< of a checkpoint that could not be saved
  double state_seconds_ = 0;  ///< that the last call of checkpoint() took
  CheckpointTimer checkpoints_;
  FlushTimer flushes_;
  std::optional<RowPrinter> printer_;
  std::optional<WatchPrinter> watched_;
  std::optional<TrackFiles> periods_;
  std::string print_failure_;
};

}  // namespace shoal::io
