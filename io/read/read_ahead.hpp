#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "read/inputs.hpp"

namespace shoal::io {

/// Decodes blocks on threads of its own, and hands them over in order. The threads take turns to
/// fetch, so one inflates while the others parse. A thread is added only when the consumer has had
/// to wait, which leaves the cores to the clustering while that is the slower part.
class ReadAhead {
 public:
  /// `stop` is the flag that `inputs` watches. `threads` is the most to use, or 0 for one per core.
  /// A consumer that runs `in_step` with other ranks, and has one core, decodes for itself: a
  /// thread would take that core at odd moments, and hold all the ranks up.
  ReadAhead(Inputs& inputs, std::atomic<bool>& stop, int threads, bool in_step);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  /// Waits up to `patience` for the next block, and returns whether it is ready.
  bool await(std::chrono::milliseconds patience);
  /// Swaps the next block into `parsed`. Returns false with the last, which holds no rows.
  bool next(ParsedBlock& parsed);

 private:
  struct Slot {
    ParsedBlock parsed;
    bool ready = false;
    bool last = false;
  };

  /// Returns the slot of the next block, and may add a thread if that is not ready. The caller must
  /// hold `mutex_`.
  Slot& wanted_slot();
  void work();
  /// Fills the next slot, or returns false if there is no more to do.
  bool fill(Block& block);
  /// Waits for room, then reads a block. Returns its slot, or null if there is no more to do.
  Slot* fetch(Block& block, std::shared_ptr<const Decoder>& decoder);

  Inputs& inputs_;
  std::atomic<bool>& stop_;
  std::size_t most_threads_;
  std::optional<Block> own_block_;  ///< set if the consumer decodes for itself
  std::vector<Slot> slots_;         ///< a ring

  std::mutex fetching_;
  std::uint64_t fetched_ = 0;
  bool ended_ = false;

  std::mutex mutex_;  ///< guards `ready` and `consumed_`
  std::condition_variable filled_;
  std::condition_variable emptied_;
  std::uint64_t consumed_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace shoal::io
