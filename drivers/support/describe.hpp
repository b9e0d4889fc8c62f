#pragma once

#include <shoal/io/run_report.hpp>
#include <shoal/io/saved_model.hpp>
#include <shoal/io/saved_regions.hpp>

namespace shoal::cli {

/// Nothing if no row of the model had a label.
[[nodiscard]] std::optional<io::Quality> measure_quality(const io::SavedModel& model);

/// A few lines for a person: the counts, the largest clusters, and the quality.
[[nodiscard]] std::string describe_result(const io::SavedModel& model);
[[nodiscard]] std::string describe_result(const io::SavedRegions& model);

/// A few lines on how the model was made: its columns, scaling and options.
[[nodiscard]] std::string describe_setup(const io::SavedModel& model);
[[nodiscard]] std::string describe_setup(const io::SavedRegions& model);

}  // namespace shoal::cli
