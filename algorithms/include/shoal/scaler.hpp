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

  /// Holds one coordinate's sums over a block of rows. Values are summed as offsets from `origin`,
  /// the first of them, so the sums stay accurate for data far from zero.
  struct Sums {
    double count = 0, origin = 0, sum = 0, squares = 0, min = 0, max = 0;
  };

 private:
  template <class T>
  void add_points(Points<T> points);

  ExecutionSpace exec_;
  std::int64_t rows_ = 0;
  Vector<Moments> closed_;  ///< the moments of all complete blocks of rows
  Vector<Sums> open_;       ///< the sums of the block that is still incomplete
  Matrix<Sums> blocks_;
};

/// Applies a Scaling on the device.
class Scaler {
 public:
  Scaler(const ExecutionSpace& exec, const Scaling& scaling);

  /// Turns rows of scaling.columns() values into points of scaling.dims() coordinates. The work is
  /// queued on the execution space. A place that is not on the globe becomes NaN.
  template <PointView V>
  void apply(const V& rows, const Matrix<double>& points) {
    apply(as_points(rows), points);
  }
  void apply(Points<float> rows, const Matrix<double>& points);
  void apply(Points<double> rows, const Matrix<double>& points);

  /// Returns how many rows so far had a value outside the scaling's [low, high]. It waits for the
  /// device.
  [[nodiscard]] std::int64_t far_rows() const;

 private:
  template <class T>
  void scale(Points<T> rows, const Matrix<double>& points);

  ExecutionSpace exec_;
  int columns_;
  std::optional<Sphere> sphere_;
  bool unit_length_;
  Vector<double> offset_, scale_, low_, high_;
  Vector<std::int64_t> far_rows_;
};

}  // namespace shoal
