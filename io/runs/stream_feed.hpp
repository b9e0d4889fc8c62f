#pragma once

#include <shoal/io/stream_run.hpp>

#include "live.hpp"
#include "source/row_source.hpp"
#include "store/checkpoint_timer.hpp"
#include "store/stream_folder.hpp"

namespace shoal::io {

/// The main loop of a stream, which moves rows from a source to a sink and saves checkpoints. All
/// ranks run it together. Whatever depends on a clock is decided by rank 0.
class StreamFeed {
 public:
  /// Only rank 0 has a `folder`.
  StreamFeed(const StreamRunOptions& options, int buffer, const InputSet& inputs, RowSource& source,
             RowSink& sink, std::optional<StreamFolder>& folder, Context context);
  StreamFeed(const StreamFeed&) = delete;
  StreamFeed& operator=(const StreamFeed&) = delete;
  ~StreamFeed();

  /// Takes the source to its end, as StreamRun::feed() describes.
  void run();

  [[nodiscard]] double checkpoint_seconds() const { return checkpoints_.seconds(); }

 private:
  /// Returns a failure if stdout was closed, and nothing when the source has ended.
  [[nodiscard]] std::optional<SourceFailure> take_all_rows();
  /// Keeps the rows of a slow pipe from waiting long, for their scaling or for a full buffer.
  void hurry_slow_rows(std::int64_t new_rows);
  [[nodiscard]] bool is_worth_saving(const SourceFailure& failure) const;
  /// With `replaces`, the result of an earlier stream in the folder goes too.
  void save(bool replaces);

  const InputSet& inputs_;
  RowSource& source_;
  RowSink& sink_;
  std::optional<StreamFolder>& folder_;
  Context context_;
  bool is_live_;  ///< whether the input cannot be read again
  bool prints_rows_;
  double waited_at_start_;
  CheckpointTimer checkpoints_;
  FlushTimer flushes_;
  std::int64_t untimed_rows_ = 0;  ///< taken, but not yet shown to `flushes_`
  std::optional<RowPrinter> printer_;
};

}  // namespace shoal::io
