#pragma once

#include <functional>
#include <future>
#include <shoal/io/cores.hpp>
#include <vector>

namespace shoal::io {

/// Encodes pieces of an output on several threads, and stores them in their order, while the caller
/// makes the next. Pieces are used again, so that they keep their memory.
template <class Piece>
class WriteBehind {
 public:
  using Step = std::function<void(Piece&)>;

  WriteBehind(int threads, Step encode, Step store)
      : encode_(std::move(encode)), store_(std::move(store)), slots_(threads + 1) {}
  WriteBehind(const WriteBehind&) = delete;
  WriteBehind& operator=(const WriteBehind&) = delete;
  ~WriteBehind() {
    for (const Slot& slot : slots_) {
      if (slot.stored.valid()) slot.stored.wait();
    }
  }

  /// Has `fill` make the next piece. It may throw the failure of an earlier one.
  void add(const Step& fill) {
    Slot& slot = slots_[count_ % slots_.size()];
    if (slot.stored.valid()) slot.stored.get();
    fill(slot.piece);
    // A task keeps what it captures, so `before` is moved in: no chain of old tasks builds up.
    const auto work = [this, &slot](std::shared_future<void>&& moved) {
      const std::shared_future<void> before = std::move(moved);
      unbind_thread();
      encode_(slot.piece);
      if (before.valid()) before.get();
      store_(slot.piece);
    };
    slot.stored = std::async(std::launch::async, work, last());
    ++count_;
  }

  /// Waits until all pieces are stored, or throws the first failure.
  void finish() const {
    if (count_ > 0) last().get();
  }

 private:
  struct Slot {
    Piece piece;
    std::shared_future<void> stored;
  };

  [[nodiscard]] const std::shared_future<void>& last() const {
    return slots_[(count_ + slots_.size() - 1) % slots_.size()].stored;
  }

  Step encode_;
  Step store_;
  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace shoal::io
