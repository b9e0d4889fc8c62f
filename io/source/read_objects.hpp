#pragma once

#include <shoal/io/region_run.hpp>

namespace shoal::io {

/// Says which objects to read, and how the ranks are to share them.
struct ObjectRequest {
  const RegionRunOptions& options;
  ObjectParts parts;
  std::optional<MetricKind> metric;
  Spread spread;
  const Context& context;
};

/// All ranks call it together. Each gets its shard of the objects, or all of them if the runs are
/// spread.
[[nodiscard]] ObjectTable read_objects(const ObjectRequest& request);

}  // namespace shoal::io
