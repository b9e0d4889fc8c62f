#pragma once

#include <memory>
#include <shoal/io/checkpoint.hpp>

#include "stream/stream_input.hpp"
#include "support/row_store.hpp"

namespace shoal::cli {

/// Gives each rank its rows for the calls of Stream::update. All ranks call it together.
class Supply {
 public:
  /// Why the rows ended early.
  struct Failure {
    std::string message;
    bool reversed = false;  ///< whether it is that the times run backwards
  };

  virtual ~Supply() = default;

  /// The values, labels and times are this rank's, but rows() counts those of all ranks. There may
  /// be none, so that the caller never waits long. It is null at the end, and after a failure or a
  /// signal. The counts of rows in the record of rank 0 keep level with it.
  [[nodiscard]] virtual const io::Chunk* next() = 0;
  [[nodiscard]] virtual std::optional<Failure> failure() const = 0;
  /// Brings the rest of that record level.
  virtual void update_record() = 0;
};

/// `kept` holds the rows that this rank's input has delivered already.
[[nodiscard]] std::unique_ptr<Supply> make_supply(StreamInput& input, RowStore kept,
                                                  const std::string& folder, io::Checkpoint& record,
                                                  Console& console);

}  // namespace shoal::cli
