#pragma once

#include <atomic>

namespace shoal::cli {

/// Makes a signal that ends the program remove its temporary files first, and turns a closed pipe
/// or a full quota into a failed write.
void handle_signals();

/// From this call on, a signal sets the flag that it returns and does not end the program. A
/// repeated signal changes nothing, since `timeout` and job schedulers send several.
[[nodiscard]] const std::atomic<bool>* catch_interrupts();

}  // namespace shoal::cli
