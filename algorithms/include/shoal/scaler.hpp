#pragma once

#include <shoal/scaling.hpp>
#include <shoal/views.hpp>
#include <vector>

namespace shoal {

/// Measures each coordinate of a stream of points, for Scaling::fit. The result is the same, bit
/// for bit, however the points are split among calls and threads.
class MomentCounter {
 public:
  MomentCounter(const ExecutionSpace& exec, int dims);

  /// Leaves out NaN and magnitudes over max_coordinate. The work may still be queued on return.
  template <PointView V>
  void add(const V& points) {
    add(as_points(points));
  }
  void add(Points<float> points);
  void add(Points<double> points);

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::vector<Moments> moments() const;

  /// Sums of the distances from a value of their own, which stay accurate far from the origin.
  struct Sums {
    double count = 0, origin = 0, sum = 0, squares = 0, min = 0, max = 0;
  };

 private:
  template <class T>
  void add_points(Points<T> points);

  ExecutionSpace exec_;
  std::int64_t rows_ = 0;
  Vector<Moments> closed_;  ///< of all whole blocks of rows
  Vector<Sums> open_;       ///< of the rows since
  Matrix<Sums> blocks_;
};

/// Applies a Scaling on the device.
class Scaler {
 public:
  Scaler(const ExecutionSpace& exec, const Scaling& scaling);

  /// Takes rows of scaling.columns() values to points of scaling.dims(), in the order of the
  /// execution space. A place that is not on the globe becomes NaN.
  template <PointView V>
  void apply(const V& rows, const Matrix<double>& points) {
    apply(as_points(rows), points);
  }
  void apply(Points<float> rows, const Matrix<double>& points);
  void apply(Points<double> rows, const Matrix<double>& points);

  /// How many rows so far had a value outside the scaling's [low, high]. Waits for the device.
  [[nodiscard]] std::int64_t far_rows() const;

 private:
  template <class T>
  void scale(Points<T> rows, const Matrix<double>& points);

  ExecutionSpace exec_;
  int columns_;
  std::optional<Sphere> sphere_;
  Vector<double> offset_, scale_, low_, high_;
  Vector<std::int64_t> far_rows_;
};

}  // namespace shoal
