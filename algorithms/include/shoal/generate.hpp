#pragma once

#include <functional>
#include <shoal/generate_options.hpp>
#include <shoal/views.hpp>
#include <span>

namespace shoal {

/// Fills `points` with the rows of an endless synthetic data set, starting at `first_row`. Unless
/// `labels` is empty, it gets each row's cluster or noise_label. A row depends only on its number
/// and the options, so any split into calls gives the same data.
void generate(const ExecutionSpace& exec, const Matrix<float>& points, const Vector<int>& labels,
              const GenerateOptions& options = {}, std::int64_t first_row = 0);
void generate(const ExecutionSpace& exec, const Matrix<double>& points, const Vector<int>& labels,
              const GenerateOptions& options = {}, std::int64_t first_row = 0);

/// Makes the first `rows` rows of the same data, and calls take(values, labels) with one block of
/// them after another, on the host.
void generate_blocks(
    const ExecutionSpace& exec, const GenerateOptions& options, int dims, std::int64_t rows,
    const std::function<void(std::span<const double>, std::span<const int>)>& take);

}  // namespace shoal
