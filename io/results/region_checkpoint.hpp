#pragma once

#include <shoal/region_result.hpp>

namespace shoal::io {

/// Writes the checkpoint of a search, so that the file is either the old one or the new one.
void write_region_checkpoint(const RegionResult& search, const std::string& path);

/// Throws an Error that names the file if it is no checkpoint, is damaged or has a newer format.
[[nodiscard]] RegionResult read_region_checkpoint(const std::string& path);

}  // namespace shoal::io
