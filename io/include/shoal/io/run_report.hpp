#pragma once

#include <cstdint>
#include <optional>
#include <shoal/io/table_reader.hpp>
#include <string>
#include <vector>

namespace shoal::io {

/// How well a result agrees with the labels of the input.
struct Quality {
  double purity = 0;  ///< of the micro-clusters
  double cluster_purity = 0;
  double ari = 0;  ///< of the macro-clusters
};

struct PhaseSeconds {
  double read = 0;  ///< waiting for rows, which are parsed while others are clustered
  double online = 0;
  double checkpoints = 0;
  double macro = 0;
  double search = 0;
  double total = 0;
};

/// What summary.json tells of a run, beside its model.
struct RunReport {
  std::vector<std::string> inputs;
  ReadOptions read_options;
  std::string ranges_file;
  /// As they were asked for, in the units of the times.
  std::optional<double> max_lateness, horizon, at;
  /// Where the scaling came from: "input", "first rows", "first few rows" or "ranges". Empty if
  /// there is none.
  std::string scaling_source;
  std::int64_t skipped_rows = 0;
  std::int64_t far_rows = 0;
  std::optional<Quality> quality;
  bool classes_overflowed = false;
  std::string backend;
  int threads = 1;
  int ranks = 1;
  std::int64_t bytes_sent = 0;  ///< by the rank that sent the most
  PhaseSeconds seconds;
  std::vector<std::string> warnings;
};

}  // namespace shoal::io
