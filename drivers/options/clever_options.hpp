#pragma once

#include <shoal/io/region_run.hpp>

#include "options/common_options.hpp"

namespace shoal::cli {

/// A call of `shoal clever`.
struct CleverCall {
  io::RegionRunOptions run;
  RegionFinderOptions finder;
  CommonOptions common;
  bool resume = false;
  std::string climbing_option;  ///< one of the options of the hill climb, if any was given
  /// The checkpoint or result to resume, whose options stand where the call gives none.
  std::optional<RegionResult> earlier;
};

/// Returns nothing if the help was asked for. All ranks call it together.
[[nodiscard]] std::optional<CleverCall> parse_clever(const Arguments& arguments);

}  // namespace shoal::cli
