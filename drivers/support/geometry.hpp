#pragma once

#include <array>
#include <optional>
#include <shoal/io/table_reader.hpp>
#include <shoal/scaling.hpp>
#include <string_view>

#include "support/console.hpp"

namespace shoal::cli {

enum class Metric : std::uint8_t { euclidean, haversine };

inline constexpr std::array<std::string_view, 2> metric_names = {"euclidean", "haversine"};

/// The columns that get great-circle geometry: the pair named as latitude and longitude or, under
/// --metric haversine, the only two, in that order.
[[nodiscard]] std::optional<Sphere> find_sphere(const std::vector<io::Column>& columns,
                                                std::optional<Metric> metric, Console& console);

}  // namespace shoal::cli
