#pragma once

#include <shoal/region_result.hpp>
#include <variant>

namespace shoal::io {

/// Holds the content of regions.csv.
struct RegionTable {
  using Cell = std::variant<std::int64_t, double, std::string>;

  std::vector<std::string> names;
  std::vector<std::vector<Cell>> rows;
};

[[nodiscard]] RegionTable region_table(const RegionResult& result);

}  // namespace shoal::io
