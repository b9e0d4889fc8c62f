#pragma once

#include <shoal/labels.hpp>
#include <shoal/object_sample.hpp>
#include <shoal/region_options.hpp>
#include <shoal/row_map.hpp>
#include <shoal/run_record.hpp>

namespace shoal {

/// The lists of columns and the path of a matrix as a user wrote them, so that a resumed search can
/// read its files in the same way. They are empty for objects that came from memory.
struct ColumnRequest {
  std::string columns, values, label, distances, weight, keep, cases, population;
};

/// A row belongs to the region of its nearest *site*, with ties to the first. A region of CLEVER
/// has one site, its representative, and a hot spot has many.
struct Sites {
  std::vector<double> points;  ///< as clustered
  std::vector<int> regions;
};

/// CLEVER's regions, with all that it takes to label new rows and to resume the search. It is plain
/// host data, which assign() applies and io::save() writes. A checkpoint of a search is a result
/// that has runs but no regions, and serves only to resume.
struct RegionResult {
  std::vector<Column> columns;  ///< none, if the distances were given
  std::vector<Column> values;
  std::vector<std::string> classes;
  ColumnRequest request;
  Scaling scaling;
  MetricKind metric = MetricKind::given;
  FitnessKind fitness = FitnessKind::custom;
  RewardOptions reward;
  CleverOptions options;
  CleverModel model;  ///< with its regions in order of falling reward
  std::vector<std::string> statistic_names;
  /// For each region: its representative's row in the input, from 1, and its point as clustered.
  std::vector<std::int64_t> input_rows;
  std::vector<double> points;

  bool is_weighted = false;
  /// These four are as in the options.
  std::string expression;
  std::optional<Direction> direction;
  std::string class_sought;
  std::optional<int> permutations;
  /// The number of shuffles that were made.
  int shuffles = 0;
  /// For hot spots: their model, and the overall mean, rate or share that they are compared with.
  HotspotModel hotspot_model = HotspotModel::normal;
  double baseline = 0;
  Sites sites;
  /// For each region, the mean of its rows in the input's units. A model of format 1 has none.
  std::vector<double> centroids;

  // The next five describe the objects and the run. A result that was loaded lacks them.
  RowMap rows;
  std::vector<int> object_regions;  ///< for each object of this rank
  ObjectSample sample;
  RunRecord run;
  KeptColumns kept;  ///< on rank 0

  /// Returns the region of each input row that this rank holds, or -1 for one that was skipped.
  [[nodiscard]] std::vector<int> labels() const;
  /// Throws InvalidArgument if the result was loaded, and so has no labels.
  void require_labels() const;

  /// Returns the options that carry this search on.
  [[nodiscard]] RegionFinderOptions finder_options() const;

  /// Tells whether the points are plain latitudes and longitudes, in that order, and distances are
  /// in km. With more columns or a scaling, a place is a unit vector among Euclidean coordinates.
  [[nodiscard]] bool on_globe() const {
    return scaling.sphere && columns.size() == 2 && scaling.method == Normalization::none;
  }
  [[nodiscard]] int dims() const { return on_globe() ? 2 : scaling.dims(); }
  [[nodiscard]] std::int64_t objects() const;

  /// Returns the name of a class if that statistic of the region is one, as the first of purity is.
  /// The name is empty for a region without labels.
  [[nodiscard]] std::optional<std::string> class_name(const Region& region,
                                                      std::size_t statistic) const;
  /// Returns "converged", "iteration limit" or "interrupted".
  [[nodiscard]] std::string ending() const;
  /// Returns the numbers of the regions, by falling reward.
  [[nodiscard]] std::vector<int> ranking() const;

  /// Tells whether the reward of `regression` is a likelihood ratio against the overall fit.
  [[nodiscard]] bool contrasts_fits() const {
    return fitness == FitnessKind::regression && !reward.any_is_given();
  }
  /// Returns the titles of the numbers with which a fitness that has a name describes a region.
  [[nodiscard]] std::vector<std::string> titles_of_statistics() const;
  /// Says in words what was looked for, and against what baseline. It is empty for some fitnesses.
  [[nodiscard]] std::string aim() const;
  /// Says in words how many regions stand out from chance. It is empty if none was tested.
  [[nodiscard]] std::string verdict() const;

  /// Throws InvalidArgument unless the metric is one with which Shoal can measure new rows.
  void require_named_metric() const;
  /// Throws an Error unless the parts fit each other.
  void validate() const;
  /// Does the same for the parts that a checkpoint has.
  void validate_checkpoint() const;
};

}  // namespace shoal
