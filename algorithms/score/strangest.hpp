#pragma once

#include <shoal/stream_result.hpp>
#include <shoal/views.hpp>

namespace shoal::detail {

/// Returns the micro-clusters with the highest scores, the highest first.
[[nodiscard]] std::vector<StrangeRows> strangest_rows(const ExecutionSpace& exec,
                                                      const StreamModel& micro,
                                                      const Scaling& scaling);

}  // namespace shoal::detail
