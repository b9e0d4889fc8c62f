#pragma once

#include <cstdint>
#include <optional>
#include <shoal/scaling.hpp>
#include <string>
#include <vector>

namespace shoal {

/// Says how well a result agrees with the labels of the input.
struct Quality {
  double purity = 0;  ///< of the micro-clusters, or of the regions
  double cluster_purity = 0;
  double ari = 0;  ///< of the macro-clusters, or of the regions
};

struct PhaseSeconds {
  double read = 0;  ///< waiting for rows, which are parsed while others are clustered
  double online = 0;
  double checkpoints = 0;
  double macro = 0;
  double search = 0;
  double total = 0;
};

/// Says which files a run read, and what it was told about their text.
struct InputFiles {
  std::vector<std::string> paths;
  std::string ranges;
  std::string delimiter;
  std::string decimal;
  std::optional<bool> header;
  std::optional<std::int64_t> skip_lines;
};

/// Holds what is known of the run that made a result. It goes into summary.json and report.html,
/// and is not read back when the result is loaded.
struct RunRecord {
  InputFiles files;
  std::string label;   ///< the name of the column of classes
  std::string weight;  ///< of the column of weights
  bool skip_bad_rows = false;
  /// These are as they were asked for, in the units of the times.
  std::optional<double> max_lateness, horizon, at, track_every;
  ScalingSource scaling_source = ScalingSource::none;
  std::int64_t skipped_rows = 0;
  std::int64_t far_rows = 0;  ///< far outside the range that the scaling was fitted to
  std::optional<Quality> quality;
  bool classes_overflowed = false;
  std::string backend;
  int threads = 1;
  int ranks = 1;
  std::int64_t bytes_sent = 0;  ///< by the rank that sent the most
  PhaseSeconds seconds;
  std::vector<std::string> warnings;
};

}  // namespace shoal
