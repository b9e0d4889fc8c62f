#pragma once

#include <functional>
#include <future>
#include <shoal/io/cores.hpp>
#include <vector>

namespace shoal::io {

/// Encodes buffers of an output on several threads, and stores them in order, while the caller
/// fills the next. Buffers are used again, so that they keep their memory.
template <class OutputBuffer>
class WriteBehind {
 public:
  using Action = std::function<void(OutputBuffer&)>;

  WriteBehind(int threads, Action encode, Action store)
      : encode_(std::move(encode)), store_(std::move(store)), slots_(threads + 1) {}
  WriteBehind(const WriteBehind&) = delete;
  WriteBehind& operator=(const WriteBehind&) = delete;
  ~WriteBehind() {
    for (const Slot& slot : slots_) {
      if (slot.stored.valid()) slot.stored.wait();
    }
  }

  /// Calls `fill` on the next buffer, and queues it. It may throw the failure of an earlier buffer.
  void add(const Action& fill) {
    Slot& slot = slots_[count_ % slots_.size()];
    if (slot.stored.valid()) slot.stored.get();
    fill(slot.buffer);
    // A task keeps what it captures, so `before` is moved in. Otherwise a chain of old tasks would
    // build up.
    const auto work = [this, &slot](std::shared_future<void>&& moved) {
      const std::shared_future<void> before = std::move(moved);
      unbind_thread();
      encode_(slot.buffer);
      if (before.valid()) before.get();
      store_(slot.buffer);
    };
    slot.stored = std::async(std::launch::async, work, last());
    ++count_;
  }

  /// Waits until all buffers are stored, or throws the first failure.
  void finish() const {
    if (count_ > 0) last().get();
  }

 private:
  struct Slot {
    OutputBuffer buffer;
    std::shared_future<void> stored;
  };

  [[nodiscard]] const std::shared_future<void>& last() const {
    return slots_[(count_ + slots_.size() - 1) % slots_.size()].stored;
  }

  Action encode_;
  Action store_;
  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace shoal::io
