#pragma once

#include <shoal/clever.hpp>
#include <shoal/object_table.hpp>
#include <shoal/raw_rows.hpp>
#include <shoal/region_result.hpp>

namespace shoal {

/// The objects of a search, one row each, in host or device memory. With several ranks, each gives
/// its own rows, or all rows if the runs are spread.
struct RegionData {
  RawRows coordinates;
  /// Shoal knows a place on the globe by these names. Without them, the columns are numbered.
  std::vector<std::string> columns;
  /// The columns that the fitness looks at, and their names.
  RawRows values;
  std::vector<std::string> value_columns;
  /// Each object's class, which is negative for none, and the names of the classes.
  RawColumn<int> labels;
  std::vector<std::string> classes;
  /// A square matrix, in place of the coordinates.
  RawRows distances;
  /// A weight says how many objects this one stands for, in the fitness. It may be a fraction.
  RawColumn<double> weights;
  /// Whether the values are two columns, of cases and of population, for hot spots.
  bool values_are_cases = false;
};

namespace detail {

/// A search that is ready to run, but for the types of its metric and its fitness.
struct PreparedSearch {
  ExecutionSpace exec;
  Matrix<double> points;  ///< scaled, or the matrix of distances
  CleverControl control;
  RegionResult& result;  ///< as yet without its regions

  /// Returns the objects and the metric for one of the metrics that have a name.
  [[nodiscard]] std::pair<climb::Objects, climb::AnyMetric> named_space() const;

  /// Runs the search under the result's named metric.
  template <class F>
  CleverResult run(F& fitness) const {
    if constexpr (BuiltInFitness<F>) {
      return run_compiled(fitness);
    } else {
      const auto [objects, metric] = named_space();
      return noted(fitness, climb::run(exec, objects, metric, fitness, result.options, control));
    }
  }

  /// Does the same for a fitness that the library has compiled.
  template <class F>
  CleverResult run_compiled(F& fitness) const {
    const auto [objects, metric] = named_space();
    return noted(fitness,
                 climb::run_compiled(exec, objects, metric, fitness, result.options, control));
  }

  template <class M, class F>
  CleverResult run(const M& metric, F& fitness) const {
    return noted(fitness, clever(exec, points, metric, fitness, result.options, control));
  }

 private:
  /// Notes the reward that the fitness has settled on.
  template <class F>
  CleverResult noted([[maybe_unused]] const F& fitness, CleverResult found) const {
    if constexpr (std::derived_from<F, RewardedFitness> && !std::same_as<F, RegressionContrast>) {
      result.reward = {fitness.form.threshold, fitness.form.nu, fitness.form.beta};
    }
    return found;
  }
};

}  // namespace detail

/// CLEVER from raw rows to regions, with the defaults and the results of `shoal clever`. It scales
/// the rows, knows places on the globe, and chooses the fitness and the restarts.
///
///   const shoal::RegionResult result = shoal::RegionFinder(exec).find(
///       {.coordinates = places, .columns = {"latitude", "longitude"}, .values = depths});
///
/// With several ranks in the Context, all call find() together, and each gets the same regions.
class RegionFinder {
 public:
  explicit RegionFinder(const ExecutionSpace& exec, RegionFinderOptions options = {},
                        Context context = {});

  /// Makes find() carry on from an earlier search of the same objects. Its finder_options() are the
  /// options to start from.
  void resume(const RegionResult& earlier) { earlier_ = earlier; }

  /// Has find() save checkpoints, which resume() takes. io::RegionRun has some that go to a file.
  void keep(Checkpoints<RegionResult> checkpoints) { checkpoints_ = std::move(checkpoints); }

  /// Has find() call `observer` before each iteration, with the number and the state of the run.
  void observe(std::function<void(int, const CleverRun&)> observer) {
    observer_ = std::move(observer);
  }

  /// Searches with the fitness and the metric that the options name. A row with a missing value is
  /// skipped and counted. Throws DataError for one that is off the globe.
  [[nodiscard]] RegionResult find(const RegionData& data) const;

  /// Searches with a fitness of the caller's, as fitness.hpp describes. That knows an object by its
  /// row, so here a row with a missing value is an error.
  template <Fitness F>
  [[nodiscard]] RegionResult find(const RegionData& data, F fitness) const {
    return with_types(false).search(data, [&](const auto& search) { return search.run(fitness); });
  }

  /// Searches with a metric of the caller's too, as metrics.hpp describes.
  template <Metric M, Fitness F>
  [[nodiscard]] RegionResult find(const RegionData& data, const M& metric, F fitness) const {
    return with_types(true).search(data,
                                   [&](const auto& search) { return search.run(metric, fitness); });
  }

  /// Searches objects that io::RegionRun has read, and frees their memory as it goes.
  [[nodiscard]] RegionResult find_in_table(ObjectTable table) const;

 private:
  using Search = std::function<CleverResult(const detail::PreparedSearch&)>;

  /// Returns a copy whose options say that the fitness, and perhaps the metric, is the caller's.
  [[nodiscard]] RegionFinder with_types(bool of_metric) const;
  [[nodiscard]] RegionResult search(const RegionData& data, const Search& run) const;
  [[nodiscard]] RegionResult search_table(ObjectTable& table, const Search& run) const;
  [[nodiscard]] CleverControl control_for(const ObjectTable& table,
                                          const RegionResult& settings) const;

  ExecutionSpace exec_;
  RegionFinderOptions options_;
  Context context_;
  RegionResult earlier_;  ///< it has no runs unless a search is to be resumed
  std::function<void(int, const CleverRun&)> observer_;
  Checkpoints<RegionResult> checkpoints_;
};

}  // namespace shoal
