#pragma once

#include <shoal/io/checkpoint.hpp>
#include <shoal/io/run_report.hpp>
#include <shoal/io/saved_model.hpp>
#include <shoal/io/saved_regions.hpp>

#include "device/runtime.hpp"
#include "support/console.hpp"

namespace shoal::cli {

/// Nothing if no row of the model had a label.
[[nodiscard]] std::optional<io::Quality> measure_quality(const io::SavedModel& model);

/// Fills in what the summary of a stream or a window says of its rows, its quality and the run.
void complete_report(const io::Checkpoint& record, const io::SavedModel& model,
                     const Runtime& runtime, Console& console, io::RunReport& report);

/// A few lines for a person: the counts, the largest clusters, and the quality.
[[nodiscard]] std::string describe_result(const io::SavedModel& model);
[[nodiscard]] std::string describe_result(const io::SavedRegions& model);

/// A few lines on how the model was made: its columns, scaling and options.
[[nodiscard]] std::string describe_setup(const io::SavedModel& model);
[[nodiscard]] std::string describe_setup(const io::SavedRegions& model);

}  // namespace shoal::cli
