#include <shoal/density_peaks.hpp>
#include <shoal/errors.hpp>
#include <shoal/stream.hpp>

#include "device/fit_scaling.hpp"
#include "device/jobs.hpp"
#include "device/transfer.hpp"

namespace shoal::cli {
namespace {

/// Returns how many rows lay far outside the range of the scaling.
std::int64_t feed(const ExecutionSpace& exec, const StreamJob& job, FittedScaling& fit,
                  Input& input, Stream& stream, Console& console) {
  std::optional<SpreadWatch> watch;
  if (!job.normalize && job.ranges.empty() && input.columns() >= DominantColumn::least_columns) {
    watch.emplace(exec, fit.scaling, input);
  }
  PointLoader load(exec, fit.scaling);
  Upload<int> upload_labels(exec);
  const auto take = [&](HostRows rows) {
    // Labels go first: an upload waits for earlier work, and theirs is the short copy.
    const Vector<const int> labels = upload_labels(rows.labels);
    const Points<double> points = load(rows.values);
    if (watch) watch->add(points);
    stream.update(points, labels);
    return points.size;
  };

  console.begin("clustering");
  const auto kept = static_cast<double>(fit.kept.rows());
  std::int64_t done = 0;
  fit.kept.drain([&](HostRows rows) {
    done += take(rows);
    const bool is_all = input.reader().repeatable();
    console.progress(done, is_all ? std::optional(static_cast<double>(done) / kept) : std::nullopt);
  });
  while (const io::Chunk* chunk = input.next()) take({chunk->values, chunk->labels});
  stream.flush();
  if (watch) watch->finish(console);
  return load.far_rows();
}

/// A count that the micro-clusters cannot meet must not cost the user a pass over a long stream.
MacroClusters find_clusters(const ExecutionSpace& exec, const Stream& stream, PeaksOptions& options,
                            Console& console) {
  const MicroClusters micro_clusters = stream.micro_clusters();
  try {
    return to_host(exec, density_peaks(exec, micro_clusters, options));
  } catch (const DataError& error) {
    if (!options.clusters) throw;
    console.warn("--clusters " + std::to_string(*options.clusters) + " cannot be met (" +
                 error.what() + "), so the number of clusters was chosen automatically");
    options.clusters.reset();
    options.paper_rule = false;
    return to_host(exec, density_peaks(exec, micro_clusters, options));
  }
}

}  // namespace

io::SavedModel cluster_stream(const StreamJob& job, Input& input, io::RunReport& report,
                              Console& console) {
  const ExecutionSpace exec;
  input.expect_places(job.sphere);
  const Stopwatch online;
  const double read_before = input.seconds();
  FittedScaling fit = fit_scaling(exec, job, input, console);
  Stream stream(exec, fit.scaling.dims(), job.stream);
  report.far_rows = feed(exec, job, fit, input, stream, console);
  report.scaling_source = fit.source;

  io::SavedModel model = {input.reader().columns(), fit.scaling,    job.stream, job.peaks,
                          input.reader().classes(), stream.model(), {}};
  if (model.micro.size() == 0) throw DataError("the input has no row that can be clustered");
  // The reader may know a label that only skipped rows had.
  model.classes.resize(model.micro.classes);
  report.seconds.online = online.seconds() - (input.seconds() - read_before);

  const Stopwatch macro;
  model.macro = find_clusters(exec, stream, model.peaks_options, console);
  report.seconds.macro = macro.seconds();
  return model;
}

}  // namespace shoal::cli
