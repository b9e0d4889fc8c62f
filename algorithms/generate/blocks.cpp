#include <shoal/detail/transfer.hpp>
#include <shoal/generate.hpp>

namespace shoal {

void generate_blocks(
    const ExecutionSpace& exec, const GenerateOptions& options, int dims, std::int64_t rows,
    const std::function<void(std::span<const double>, std::span<const int>)>& take) {
  options.validate(dims);
  // A block is small, so that the caller can write one while the next is made.
  constexpr int block_values = 1 << 18;
  const std::int64_t block = std::min<std::int64_t>(std::max(block_values / dims, 1), rows);
  if (block < 1) return;
  const auto points =
      detail::allocate<Matrix<double>>(exec, "shoal::generate::points", block, dims);
  const auto labels = detail::allocate<Vector<int>>(exec, "shoal::generate::labels", block);
  detail::Downloader<double> host_values(exec);
  detail::Downloader<int> host_labels(exec);
  for (std::int64_t first = 0; first < rows; first += block) {
    const std::size_t count = std::min(block, rows - first);
    generate(exec, Matrix<double>(points.data(), count, dims), Vector<int>(labels.data(), count),
             options, first);
    take(host_values(points.data(), count * dims), host_labels(labels.data(), count));
  }
}

}  // namespace shoal
