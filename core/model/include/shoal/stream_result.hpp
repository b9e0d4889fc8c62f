#pragma once

#include <shoal/cloud.hpp>
#include <shoal/macro_clusters.hpp>
#include <shoal/periods.hpp>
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

/// Describes the latest rows of a stream whose rows have changed over time.
struct RecentClusters {
  std::int64_t rows = 0;
  int clusters = 0;
};

/// Describes a micro-cluster whose rows have a high anomaly score.
struct StrangeRows {
  struct Cause {
    int column = 0;
    double value = 0;  ///< this and the next are in the input's units
    double usual = 0;  ///< among the rows that are nearest
  };

  int micro_cluster = 0;  ///< its index
  double score = 0;
  std::vector<Cause> causes;  ///< the columns that add most to the score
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
  /// `macro` numbers the clusters from 0. These are their lasting ids, which labels and files show.
  /// No earlier result of the stream has an id from `next_id` on.
  std::vector<int> ids;
  int next_id = 0;

  // A result that was loaded lacks the next three.
  std::optional<RecentClusters> recent;
  std::vector<StrangeRows> strangest;
  TrackHistory history;

  [[nodiscard]] int id_of(int cluster) const { return ids.empty() ? cluster : ids[cluster]; }
  /// Tells whether the weights are other than counts of rows.
  [[nodiscard]] bool is_weighted() const { return !std::ranges::equal(micro.weight, micro.count); }
  /// Returns the centroids of the micro-clusters, with their shares of all weight.
  [[nodiscard]] Cloud centroids() const;

  [[nodiscard]] int cluster_count() const { return static_cast<int>(macro.centres.size()); }

  /// Throws an Error unless the parts fit each other.
  void validate() const;
};

}  // namespace shoal
