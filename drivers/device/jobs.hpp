#pragma once

// The work of the subcommands on the device, behind a header without Kokkos. Each needs a Runtime.

#include <functional>
#include <shoal/generate_options.hpp>
#include <shoal/io/run_report.hpp>
#include <shoal/io/saved_model.hpp>

#include "stream/checkpoints.hpp"
#include "stream/stream_input.hpp"

namespace shoal::cli {

struct HostRows {
  std::span<const double> values;
  std::span<const int> labels;
};

void generate_rows(const GenerateOptions& options, int dims, std::int64_t rows,
                   const std::function<void(HostRows)>& take);

struct StreamJob {
  StreamOptions stream;
  PeaksOptions peaks;
  /// Without it the data is not scaled, and must have no dominant column.
  std::optional<Normalization> normalize;
  std::string ranges;
  std::optional<Sphere> sphere;
  bool resumes = false;
  bool print_rows = false;
};

/// Both phases, from `record` on, which ends as the last checkpoint. It fills in the time of each.
/// All ranks call it, and rank 0 gets the result.
[[nodiscard]] std::optional<io::SavedModel> cluster_stream(const StreamJob& job, StreamInput& input,
                                                           io::Checkpoint& record,
                                                           Checkpoints& checkpoints,
                                                           io::RunReport& report, Console& console);

/// The clusters of a window. With neither of its options, those of the stream's own micro-clusters.
[[nodiscard]] io::SavedModel cluster_window(const io::Checkpoint& record,
                                            const WindowOptions& options, const PeaksOptions& peaks,
                                            io::RunReport& report, Console& console);

/// For each kept row of a chunk, its nearest micro-cluster, or -1 if it is too large to have one.
struct Assignments {
  std::span<const int> nearest;
  std::span<const double> squared_distance;
};

/// Hands over each chunk. Returns how many rows lay far outside the range of the scaling.
std::int64_t assign_rows(const io::SavedModel& model, Input& input,
                         const std::function<void(const io::Chunk&, Assignments)>& take);

}  // namespace shoal::cli
