#pragma once

// The way of raw rows to the device, where they become the points that are clustered.

#include <shoal/detail/transfer.hpp>
#include <shoal/raw_rows.hpp>
#include <shoal/row_rules.hpp>
#include <shoal/scaler.hpp>

namespace shoal::detail {

/// Returns how many rows of this width to take at a time.
[[nodiscard]] std::int64_t block_rows(int columns);

/// Returns every `stride`-th row, from the first on, as row-major doubles on the host. Waits for
/// `exec`.
[[nodiscard]] std::vector<double> host_copy(const ExecutionSpace& exec, const RawRows& rows,
                                            std::int64_t stride = 1);

/// Does the same for the rows at these positions.
[[nodiscard]] std::vector<double> host_copy(const ExecutionSpace& exec, const RawRows& rows,
                                            const std::vector<std::int64_t>& positions);

/// Returns the position of the first row with that value in that column, if any. Waits for `exec`.
[[nodiscard]] std::optional<std::int64_t> find_value(const ExecutionSpace& exec,
                                                     const RawRows& rows, int column, double value);

/// Tells whether any value of every `stride`-th row, which are on the device, lies outside its
/// column's bounds. Those are a low one for each column, followed by the high ones. Waits for
/// `exec`.
[[nodiscard]] bool any_outside(const ExecutionSpace& exec, const RawRows& rows, std::int64_t stride,
                               const Vector<double>& bounds);

/// Tells whether fault_of() would find nothing wrong with any of these rows, which are on the
/// device. Waits for `exec`.
[[nodiscard]] bool are_faultless(const ExecutionSpace& exec, const RawRows& rows,
                                 const RowRules& rules);

/// Brings rows to the device, unless they are there. Kernels that are queued before the next call
/// may read the result.
class RowUploader {
 public:
  explicit RowUploader(const ExecutionSpace& exec) : floats_(exec), doubles_(exec) {}

  [[nodiscard]] RawRows operator()(const RawRows& rows);

 private:
  Uploader<float> floats_;
  Uploader<double> doubles_;
};

/// Puts each row's weight after its coordinates, and takes it off again. Kernels that are queued
/// before the next call may read the result.
class WeightColumn {
 public:
  explicit WeightColumn(const ExecutionSpace& exec)
      : exec_(exec), upload_(exec), upload_rows_(exec) {}

  [[nodiscard]] RawRows appended(const RawRows& rows, std::span<const double> weights);
  [[nodiscard]] Vector<const double> last_of(const RawRows& rows);

 private:
  ExecutionSpace exec_;
  Vector<double> values_;
  Uploader<double> upload_;
  RowUploader upload_rows_;
};

/// Uploads and scales rows. Without a scaling, they keep their precision and are not copied again.
/// Kernels that are queued before the next call may read the result.
class PointLoader {
 public:
  PointLoader(const ExecutionSpace& exec, const Scaling& scaling);

  [[nodiscard]] RawRows operator()(const RawRows& rows);
  /// The same for row-major doubles on the host.
  [[nodiscard]] Points<double> operator()(std::span<const double> values);

  /// Returns how many rows so far lay far outside the range of the scaling.
  [[nodiscard]] std::int64_t far_rows() const;

 private:
  ExecutionSpace exec_;
  Scaling scaling_;
  Scaler scaler_;
  Vector<double> points_;
  RowUploader upload_;
};

}  // namespace shoal::detail
