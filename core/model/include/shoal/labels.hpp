#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shoal {

/// Says what a stream's result tells of each row, besides its cluster.
struct AssignOptions {
  bool score = false;
  /// With this, a row is an outlier if its score is above all but this share of ordinary rows'.
  std::optional<double> alarm_rate;

  /// Throws InvalidArgument if the rate is out of range.
  void validate() const;
};

/// Cells of the input, as text, that are copied to the file of labels.
struct KeptColumns {
  std::vector<std::string> names;
  std::vector<std::string> cells;  ///< for every input row, one of each column
};

/// Says where each of some rows belongs, as the columns of `shoal assign` do.
struct Labels {
  /// Each row's cluster or region, or -1 for a row that breaks the rules of row_rules.hpp.
  std::vector<int> cluster;
  /// For a stream's result, 1 for each row that is an outlier. For regions it is empty.
  std::vector<std::uint8_t> outlier;
  /// The number of rows that lay far outside the range that the scaling was fitted to.
  std::int64_t far_rows = 0;
  /// If it was asked for, each row's anomaly score, or NaN where it has no cluster. An ordinary row
  /// has about 1, and higher is stranger.
  std::vector<double> score;
  /// The number of rows that an Assigner has given -1.
  std::int64_t unlabelled_rows = 0;
};

}  // namespace shoal
