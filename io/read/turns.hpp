#pragma once

// Lets several ranks read one input, each decoding a block in turn. They exchange only outlines: a
// block's counts, notes and first few times, without its values or labels.

#include <shoal/detail/message.hpp>

#include "read/read_ahead.hpp"

namespace shoal::io {

void write_outline(const Chunk& chunk, detail::Message& message);
[[nodiscard]] Chunk read_outline(detail::Message& message);

/// Puts the blocks that the ranks have decoded into one sequence. In each round, every rank sends
/// the others the outline of its next block.
class Turns {
 public:
  Turns(const HostCommunicator& ranks, ReadAhead& ahead)
      : ranks_(ranks), ahead_(&ahead), turn_(ranks.size()) {}

  /// Works as ReadAhead::next does, but all ranks must call it together. Only the block's owner
  /// gets its values.
  bool next(ParsedBlock& parsed);

 private:
  void begin_round();
  /// Decodes a slice of text again if its start was guessed wrong, or if a message that the user
  /// will see needs one of its line numbers.
  void settle_slice(int owner, ParsedBlock& parsed);

  HostCommunicator ranks_;
  ReadAhead* ahead_;
  int turn_;
  ParsedBlock own_;
  std::vector<double> spare_;
  detail::Message round_;
  FileSlice following_;  ///< where the next slice begins, and its line
  std::size_t skipped_ = 0;
  bool comment_met_ = false;
};

}  // namespace shoal::io
