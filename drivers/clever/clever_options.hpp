#pragma once

#include <array>
#include <shoal/io/saved_regions.hpp>

#include "support/common_options.hpp"

namespace shoal::cli {

enum class FitnessKind : std::uint8_t {
  purity,
  variance,
  compactness,
  colocation,
  correlation,
  regression,
  medoids
};

inline constexpr std::array<std::string_view, 7> fitness_names = {
    "purity", "variance", "compactness", "colocation", "correlation", "regression", "medoids"};

enum class Distance : std::uint8_t { euclidean, manhattan, haversine };

inline constexpr std::array<std::string_view, 3> distance_names = {"euclidean", "manhattan",
                                                                   "haversine"};

inline constexpr std::array<std::string_view, 2> spread_names = {"objects", "runs"};

/// A call of `shoal clever`.
struct CleverCall {
  Arguments inputs;
  std::string output;
  io::ReadOptions read;
  std::string distances;
  std::optional<Distance> metric;
  std::optional<Normalization> normalize;
  std::optional<FitnessKind> fitness;
  RewardOptions reward;
  CleverOptions search;
  std::optional<double> time_limit;
  bool resume = false;
  std::optional<Spread> spread;
  CommonOptions common;
  /// The result to resume, whose options stand where the call gives none.
  std::optional<io::SavedRegions> earlier;
};

/// Checked, and with its fitness and spread settled. Nothing if the help was asked for.
[[nodiscard]] std::optional<CleverCall> parse_clever(const Arguments& arguments);

/// What a fitness's describe() gives, as the titles of columns.
[[nodiscard]] std::vector<std::string> statistic_names(FitnessKind fitness,
                                                       const std::vector<io::Column>& values);

}  // namespace shoal::cli
