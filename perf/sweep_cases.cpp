// Runs the cases of sweeps.py, which compare Shoal with the plain baselines on the same rows. It
// prints one line with the measured number for each case.
//
//   sweep_cases CASE...
//
//   rate:METHOD:Q:BUFFER:DIMS:ABSORPTION   rows a second after the k-means start, on drifting data
//   ssq:METHOD:Q:BUFFER:FILE               the sum of squares about the final centroids
//   peaks:METHOD:POINTS:DIMS               seconds of density peaks, on uniform points
//
// METHOD is shoal or plain.

#include <iostream>
#include <numeric>
#include <shoal/density_peaks.hpp>
#include <shoal/detail/memory.hpp>
#include <shoal/errors.hpp>
#include <shoal/generate.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/nearest.hpp>
#include <sstream>

#include "plain_baselines.hpp"
#include "uniform_rows.hpp"

namespace {

using namespace shoal;

constexpr std::int64_t start_rows = 10'000;
constexpr double case_seconds = 0.3;

/// Calls run(rows) with ever more rows, and returns the rate of the first call that lasts long
/// enough. `run` returns its own time in seconds, so that it can leave out the making of the rows.
template <class Run>
double settled_rate(std::int64_t rows, std::int64_t most, const Run& run) {
  for (;; rows *= 2) {
    const double seconds = run(rows);
    if (seconds > case_seconds || 2 * rows > most) return static_cast<double>(rows) / seconds;
  }
}

double rate(bool plain, const StreamOptions& options, int dims, double absorption) {
  const ExecutionSpace exec;
  std::int64_t made = 0;
  const auto next = [&](std::int64_t count) {
    const auto rows = detail::allocate<Matrix<float>>(exec, "rows", count, dims);
    generate(exec, rows, {}, {.kind = DataKind::drift, .absorption = absorption}, made);
    made += count;
    exec.fence();
    return rows;
  };
  Stream stream(exec, dims, options);
  stream.update(next(std::max(start_rows, std::int64_t{4} * options.micro_clusters)));
  stream.flush();
  const std::int64_t most = (std::int64_t{1} << 27) / dims;
  if (plain) {
    baseline::CluStream clusters(stream.model());
    return settled_rate(100, most, [&](std::int64_t count) {
      const std::vector<float> rows = detail::to_vector(exec, next(count));
      const Kokkos::Timer timer;
      for (std::size_t at = 0; at < rows.size(); at += dims) clusters.take(&rows[at]);
      return timer.seconds();
    });
  }
  return settled_rate(std::int64_t{4} * options.buffer, most, [&](std::int64_t count) {
    const Matrix<float> rows = next(count);
    const Kokkos::Timer timer;
    stream.update(rows);
    exec.fence();
    return timer.seconds();
  });
}

Matrix<double> to_matrix(const std::vector<double>& values, std::size_t dims) {
  const Matrix<double> matrix("rows", values.size() / dims, dims);
  detail::from_vector(ExecutionSpace(), matrix, values);
  return matrix;
}

double ssq(bool plain, const StreamOptions& options, const std::string& path) {
  const ExecutionSpace exec;
  io::TableReader reader({path}, {});
  std::vector<double> values;
  std::int64_t count = 0;
  for (io::Chunk chunk; reader.next(chunk); count += chunk.rows()) {
    values.insert(values.end(), chunk.values.begin(), chunk.values.end());
  }
  if (count == 0) throw DataError(path + " has no rows");
  const std::size_t dims = values.size() / count;
  const Matrix<double> rows = to_matrix(values, dims);

  Stream stream(exec, static_cast<int>(dims), options);
  const std::int64_t taken = plain ? std::min(start_rows, count) : count;
  stream.update(as_points(rows).slice(0, taken));
  baseline::CluStream clusters(stream.model());
  for (std::int64_t i = taken; i < count; ++i) clusters.take(&values[i * dims]);

  const Vector<int> nearest("nearest", count);
  const Vector<double> squared("squared", count);
  NearestCentres(exec, to_matrix(clusters.centroids(), dims)).find(rows, nearest, squared);
  const std::vector<double> terms = detail::to_vector(exec, squared);
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

double peaks_seconds(bool plain, int count, int dims) {
  const ExecutionSpace exec;
  const Matrix<float> points("points", count, dims);
  fill_uniform(exec, points, 0);
  const std::vector<float> host = detail::to_vector(exec, points);
  const double cutoff = density_peaks(exec, points).cutoff;
  return 1 / settled_rate(1, 16, [&](std::int64_t runs) {
           const Kokkos::Timer timer;
           for (int run = 0; run < runs; ++run) {
             const double result = plain ? baseline::density_peaks(host, dims, cutoff)
                                         : density_peaks(exec, points).cutoff;
             if (!(result > 0)) throw DataError("the points are all the same");
           }
           return timer.seconds();
         });
}

double measure(const std::string& text) {
  std::vector<std::string> fields;
  std::istringstream words(text);
  for (std::string field; std::getline(words, field, ':');) fields.push_back(field);
  if (fields.size() >= 4 && (fields[1] == "plain" || fields[1] == "shoal")) {
    const bool plain = fields[1] == "plain";
    const auto is = [&](const char* kind, std::size_t size) {
      return fields[0] == kind && fields.size() == size;
    };
    if (is("peaks", 4)) return peaks_seconds(plain, std::stoi(fields[2]), std::stoi(fields[3]));
    const StreamOptions options{.micro_clusters = std::stoi(fields[2]),
                                .buffer = std::stoi(fields[3])};
    if (is("rate", 6)) return rate(plain, options, std::stoi(fields[4]), std::stod(fields[5]));
    if (is("ssq", 5)) return ssq(plain, options, fields[4]);
  }
  throw InvalidArgument("there is no case " + text + "; see the top of sweep_cases.cpp");
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (int i = 1; i < argc; ++i) std::cout << measure(argv[i]) << std::endl;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
