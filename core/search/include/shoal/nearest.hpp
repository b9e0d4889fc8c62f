#pragma once

#include <memory>
#include <shoal/views.hpp>

namespace shoal {

/// Finds each point's nearest centre by Euclidean distance. The answer is that of a brute-force
/// search in double, with ties to the lowest index.
class NearestCentres {
 public:
  /// Copies the centres. Throws DataError if there are none, or one is not finite.
  template <PointView V>
  NearestCentres(const ExecutionSpace& exec, const V& centres)
      : NearestCentres(exec, as_points(centres)) {}
  NearestCentres(const ExecutionSpace& exec, Points<float> centres);
  NearestCentres(const ExecutionSpace& exec, Points<double> centres);

  NearestCentres(NearestCentres&&) noexcept;
  NearestCentres& operator=(NearestCentres&&) noexcept;
  NearestCentres(const NearestCentres&) = delete;
  NearestCentres& operator=(const NearestCentres&) = delete;
  ~NearestCentres();

  /// Fills `index`, and `squared_distance` unless it is empty, in order with the work on the
  /// execution space. A point with a NaN, or a magnitude over max_coordinate, gets index -1.
  template <PointView V>
  void find(const V& points, const Vector<int>& index,
            const Vector<double>& squared_distance = {}) {
    find(as_points(points), index, squared_distance);
  }
  void find(Points<float> points, const Vector<int>& index, const Vector<double>& squared_distance);
  void find(Points<double> points, const Vector<int>& index,
            const Vector<double>& squared_distance);

 private:
  class Search;
  std::unique_ptr<Search> search_;
};

}  // namespace shoal
