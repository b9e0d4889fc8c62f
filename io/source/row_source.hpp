#pragma once

#include <memory>

#include "guarded_input.hpp"
#include "input_set.hpp"

namespace shoal::io {

/// Gives each rank its part of a stream's next rows, in order and filtered. All ranks make its
/// calls together, except record().
class RowSource {
 public:
  virtual ~RowSource() = default;

  /// The values, labels and times are this rank's, but rows() counts those of all ranks. There may
  /// be none, so that the caller never waits long. It returns null at the end, and after a failure
  /// or an interruption.
  [[nodiscard]] virtual const Chunk* next() = 0;
  /// After the end, has next() go on with the rows that were left pending.
  virtual void release_pending() = 0;

  /// Returns the counts of the rows so far. Only those of rank 0 are sure to be up to date.
  [[nodiscard]] virtual InputRecord record() const = 0;
  /// Returns all that a checkpoint must know of the source. Only rank 0 is sure to have the files
  /// and the pending rows.
  [[nodiscard]] virtual SourcePosition position() const = 0;
  [[nodiscard]] virtual std::optional<SourceFailure> failure() const = 0;
};

/// `cached` holds the rows that this rank's reader has delivered already.
[[nodiscard]] std::unique_ptr<RowSource> make_source(InputSet& inputs, RowCache cached,
                                                     const SourceStart& start);

}  // namespace shoal::io
