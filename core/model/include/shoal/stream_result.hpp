#pragma once

#include <shoal/macro_clusters.hpp>
#include <shoal/run_record.hpp>
#include <shoal/schema.hpp>
#include <shoal/stream_model.hpp>

namespace shoal {

/// The span of time that a result covers, and the rows in it that its weights lack.
struct Coverage {
  double from = 0;
  double to = 0;
  std::int64_t missing_points = 0;
};

/// The clusters of a stream or of a window, with all that it takes to label new rows. It is plain
/// host data, which assign() applies and io::save() writes.
struct StreamResult {
  std::vector<Column> columns;
  Scaling scaling;
  StreamOptions stream_options;
  PeaksOptions peaks_options;
  std::vector<std::string> classes;  ///< a name for each of micro.classes
  /// The micro-clusters are in scaled units, which scaling.to_input() undoes.
  StreamModel micro;
  MacroClusters macro;
  TimeColumn time;
  Coverage coverage;
  RunRecord run;
  std::string missing;  ///< as in Schema

  [[nodiscard]] int cluster_count() const { return static_cast<int>(macro.centres.size()); }

  /// Throws an Error unless the parts fit each other.
  void validate() const;
};

}  // namespace shoal
