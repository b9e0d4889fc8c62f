#include "read/read_ahead.hpp"

#include <algorithm>
#include <shoal/io/cores.hpp>

namespace shoal::io {
namespace {

/// More threads would not help, because only one can fetch at a time.
constexpr int thread_limit = 16;

}  // namespace

ReadAhead::ReadAhead(Inputs& inputs, std::atomic<bool>& stop, int threads, bool in_step)
    : inputs_(inputs),
      stop_(stop),
      most_threads_(std::clamp(threads > 0 ? threads : usable_cores(), 1, thread_limit)),
      own_block_(in_step && most_threads_ == 1 ? std::optional(Block{}) : std::nullopt),
      slots_(own_block_ ? 1 : 2 * most_threads_ + 6) {}

ReadAhead::~ReadAhead() {
  {
    const std::lock_guard lock(mutex_);
    stop_ = true;
  }
  emptied_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

ReadAhead::Slot& ReadAhead::wanted_slot() {
  Slot& slot = slots_[consumed_ % slots_.size()];
  if (!slot.ready && threads_.size() < most_threads_) threads_.emplace_back([this] { work(); });
  return slot;
}

bool ReadAhead::await(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return filled_.wait_for(lock, patience, [&slot = wanted_slot()] { return slot.ready; });
}

bool ReadAhead::next(ParsedBlock& parsed) {
  if (own_block_) fill(*own_block_);
  std::unique_lock lock(mutex_);
  Slot& slot = wanted_slot();
  filled_.wait(lock, [&] { return slot.ready; });
  std::swap(parsed, slot.parsed);
  const bool more = !slot.last;
  slot.ready = false;
  ++consumed_;
  lock.unlock();
  emptied_.notify_one();
  return more;
}

ReadAhead::Slot* ReadAhead::fetch(Block& block, std::shared_ptr<const Decoder>& decoder) {
  const std::lock_guard turn(fetching_);
  if (ended_) return nullptr;
  {
    std::unique_lock lock(mutex_);
    emptied_.wait(lock, [&] { return stop_ || fetched_ - consumed_ < slots_.size(); });
    if (stop_) return nullptr;
  }
  Slot& slot = slots_[fetched_++ % slots_.size()];
  slot.parsed.reset();
  try {
    decoder = inputs_.fetch(block);
    slot.parsed.chunk.input = inputs_.current();
    slot.parsed.notes = inputs_.take_notes();
    slot.parsed.progress = inputs_.progress();
  } catch (...) {
    decoder = nullptr;
    slot.parsed.error = std::current_exception();
  }
  slot.last = ended_ = decoder == nullptr;
  return &slot;
}

void ReadAhead::work() {
  unbind_thread();
  Block block;
  while (fill(block)) {
  }
}

bool ReadAhead::fill(Block& block) {
  std::shared_ptr<const Decoder> decoder;
  Slot* const slot = fetch(block, decoder);
  if (slot == nullptr) return false;
  try {
    if (decoder) decoder->decode(block, slot->parsed);
    if (slot->parsed.asked.end > 0) slot->parsed.decoder = decoder;
    slot->parsed.chunk.update_digest();
  } catch (...) {
    slot->parsed.reset();
    slot->parsed.error = std::current_exception();
  }
  {
    const std::lock_guard lock(mutex_);
    slot->ready = true;
  }
  filled_.notify_one();
  return true;
}

}  // namespace shoal::io
