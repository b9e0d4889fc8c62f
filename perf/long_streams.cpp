// Runs two streams that are too long for the tests. One has more rows than an int can count, and in
// the other a new cluster appears late. The program exits with 1 if either goes wrong.

#include <algorithm>
#include <iostream>
#include <numeric>
#include <shoal/density_peaks.hpp>
#include <shoal/generate.hpp>
#include <shoal/stream.hpp>

namespace {

constexpr int dims = 2;
constexpr double far_place = 1.7;  // 35 sigma beyond the unit square

void feed(shoal::Stream& stream, std::int64_t count) {
  const shoal::ExecutionSpace exec;
  const shoal::Matrix<float> rows("rows", 1 << 22, dims);
  for (std::int64_t first = 0; first < count; first += rows.extent_int(0)) {
    shoal::generate(exec, rows, {}, {}, first);
    const auto size = std::min<std::int64_t>(count - first, rows.extent_int(0));
    stream.update(shoal::as_points(rows).slice(0, size));
  }
  stream.flush();
  exec.fence();
}

bool counts_pass_32_bits() {
  constexpr std::int64_t count = 2'200'000'000;
  shoal::Stream stream(shoal::ExecutionSpace(), dims, {.micro_clusters = 20, .buffer = 65'536});
  feed(stream, count);
  const shoal::StreamModel model = stream.model();
  const auto weight = std::accumulate(model.count.begin(), model.count.end(), std::int64_t{0});
  std::cout << count << " rows: the weights add up to " << weight << std::endl;
  return weight == count;
}

bool is_far(const shoal::StreamModel& model, std::size_t i) {
  return model.centroid[i * dims] > far_place - 0.2;
}

bool late_cluster_is_found() {
  const shoal::ExecutionSpace exec;
  constexpr std::int64_t count = 100'000'000;
  shoal::Stream stream(exec, dims, {.snapshots = shoal::SnapshotOptions{}});
  feed(stream, count);

  const int late_rows = 10 * shoal::StreamOptions().buffer;
  const int new_rows = late_rows / 100;
  const shoal::Matrix<float> rows("rows", late_rows, dims);
  const shoal::Matrix<float> blob("blob", new_rows, dims);
  shoal::generate(exec, rows, {}, {}, count);
  shoal::generate(exec, blob, {}, {.clusters = 1});
  Kokkos::parallel_for(
      "new_cluster", Kokkos::RangePolicy(exec, 0, new_rows), KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < dims; ++k) rows(100 * i, k) = blob(i, k) - blob(0, k) + far_place;
      });
  stream.update(rows);

  const shoal::StreamModel model = stream.model();
  std::int64_t found = 0;
  for (std::size_t i = 0; i < model.size(); ++i) {
    if (is_far(model, i)) found += model.count[i];
  }
  std::cout << "after " << count << " rows: " << found << " of a new cluster's " << new_rows
            << " rows have micro-clusters of their own within 10 buffers" << std::endl;

  const shoal::StreamModel recent = stream.window({.horizon = late_rows}).clusters;
  const auto peaks =
      shoal::to_host(exec, shoal::density_peaks(exec, shoal::to_device(exec, recent)));
  const auto far_clusters =
      std::ranges::count_if(peaks.centres, [&](int i) { return is_far(recent, i); });
  std::cout << "in the last " << recent.counts.rows << " rows, " << far_clusters << " of "
            << peaks.centres.size() << " clusters lie there" << std::endl;
  return found == new_rows && far_clusters == 1;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const bool found = late_cluster_is_found();
  return counts_pass_32_bits() && found ? 0 : 1;
}
