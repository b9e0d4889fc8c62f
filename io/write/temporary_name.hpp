#pragma once

#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <string>

namespace shoal::io {

/// Registers a temporary file, while this object lives, so that a signal handler can delete it. The
/// list is in static memory, and needs no lock. If the list is full, a signal leaves the file
/// behind, as a crash would.
class TemporaryName {
 public:
  explicit TemporaryName(const std::string& path) {
    for (Slot& slot : slots()) {
      if (slot.taken.exchange(true)) continue;
      slot.path[path.copy(slot.path.data(), PATH_MAX)] = '\0';
      slot.listed = true;
      slot_ = &slot;
      return;
    }
  }
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName() {
    if (slot_ == nullptr) return;
    slot_->listed = false;
    slot_->taken = false;
  }

  static void unlink_all() noexcept {
    for (const Slot& slot : slots()) {
      if (slot.listed) ::unlink(slot.path.data());
    }
  }

 private:
  struct Slot {
    std::atomic<bool> taken;
    std::atomic<bool> listed;
    std::array<char, PATH_MAX + 1> path;
  };

  static std::array<Slot, 16>& slots() {
    static constinit std::array<Slot, 16> all{};
    return all;
  }

  Slot* slot_ = nullptr;
};

}  // namespace shoal::io
