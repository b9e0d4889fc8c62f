#include "device/fit_scaling.hpp"

#include <limits>
#include <shoal/errors.hpp>

#include "device/transfer.hpp"
#include "support/interrupts.hpp"

namespace shoal::cli {
namespace {

/// The memory for rows that wait for their scaling.
constexpr std::int64_t store_budget = 256 << 20;

/// The rows that stand for a whole input until more is known.
std::int64_t first_rows(const Input& input) {
  const std::int64_t row_bytes = input.columns() * std::int64_t{sizeof(double)};
  return std::min<std::int64_t>(65'536, store_budget / row_bytes);
}

/// Fits a scaling to the first `limit` rows of the chunks that `next` gives.
template <class Next>
Scaling fit_to(const ExecutionSpace& exec, const StreamJob& job, const Input& input,
               std::int64_t limit, const Next& next) {
  const Scaling unscaled = Scaling::unscaled(input.columns(), job.sphere);
  MomentCounter counter(for_light_work(exec), unscaled.dims());
  PointLoader load(exec, unscaled);
  while (counter.rows() < limit) {
    const io::Chunk* chunk = next();
    if (chunk == nullptr) break;
    if (chunk->rows() == 0) continue;
    const Points<double> points = load(chunk->values);
    counter.add(points.slice(0, std::min(points.size, limit - counter.rows())));
  }
  return Scaling::fit(job.normalize.value_or(Normalization::minmax), counter.moments(), job.sphere);
}

constexpr std::int64_t all_rows = std::numeric_limits<std::int64_t>::max();

Scaling fit_to_ranges(const ExecutionSpace& exec, const StreamJob& job, const Input& input) try {
  io::ReadOptions options;
  options.model_columns = input.reader().columns();
  Console silent(true);
  Input ranges({job.ranges}, options, silent);
  ranges.expect_places(job.sphere);
  Scaling scaling = fit_to(exec, job, ranges, all_rows, [&] { return ranges.next(); });
  if (ranges.rows() - ranges.skipped_rows() < 2) throw DataError(job.ranges + " has only one row");
  return scaling;
} catch (const DataError& error) {
  throw DataError(
      "--ranges takes a table with the input's columns, such as a row of lows and a row of "
      "highs: " +
      std::string(error.what()));
}

/// Keeps the rows if they fit, which saves parsing them again.
Scaling fit_to_files(const ExecutionSpace& exec, const StreamJob& job, Input& input,
                     RowStore& kept) {
  bool fits = true;
  Scaling scaling = fit_to(exec, job, input, all_rows, [&]() -> const io::Chunk* {
    if (interrupted) throw Error("stopped by a signal, before any row was clustered");
    const io::Chunk* chunk = input.next();
    if (chunk == nullptr) return nullptr;
    // Input that is far too large shows it early. An estimate costs time at worst, as rows that
    // are read again give the same result.
    const double share = std::min(1.0, 0.1 + 2 * input.reader().progress().value_or(1));
    fits = fits && static_cast<double>(kept.bytes()) <= store_budget * share;
    fits ? kept.append(*chunk) : kept.clear();
    return chunk;
  });
  if (!fits) input.restart();
  return scaling;
}

/// It makes do with fewer rows if they are slow to come, or if the run must stop: then they still
/// reach the checkpoint, and the input's error is met again after them.
Scaling fit_to_pipe(const ExecutionSpace& exec, const StreamJob& job, Input& input,
                    RowStore& kept) {
  constexpr double patience = 5;
  constexpr std::int64_t enough_rows = 100;
  const double start = input.seconds();
  return fit_to(exec, job, input, first_rows(input), [&]() -> const io::Chunk* {
    if (interrupted && kept.rows() == 0) throw Error("stopped by a signal");
    if (interrupted || (input.seconds() - start > patience && kept.rows() >= enough_rows)) {
      return nullptr;
    }
    try {
      const io::Chunk* chunk = input.next();
      if (chunk != nullptr) kept.append(*chunk);
      return chunk;
    } catch (const DataError&) {
      if (kept.rows() < enough_rows) throw;
      return nullptr;
    }
  });
}

}  // namespace

RowStore settle_scaling(const ExecutionSpace& exec, const StreamJob& job, Input& input,
                        io::Checkpoint& record, Console& console) {
  RowStore kept(input.columns());
  console.begin("measuring");
  if (job.resumes) {
    StreamJob same = job;
    same.normalize = record.scaling.method;
    if (!job.ranges.empty() &&
        (record.scaling_source != "ranges" || fit_to_ranges(exec, same, input) != record.scaling)) {
      throw InvalidArgument("--resume cannot change --ranges: the stream has another scaling");
    }
  } else if (!job.ranges.empty()) {
    record.scaling_source = "ranges";
    record.scaling = fit_to_ranges(exec, job, input);
  } else if (job.normalize.value_or(Normalization::none) == Normalization::none) {
    record.scaling = Scaling::unscaled(input.columns(), job.sphere);
  } else if (input.reader().repeatable()) {
    record.scaling_source = "input";
    record.scaling = fit_to_files(exec, job, input, kept);
  } else {
    record.scaling_source = "first rows";
    record.scaling = fit_to_pipe(exec, job, input, kept);
  }
  return kept;
}

void warn_of_spread(const io::SavedModel& model, Console& console) {
  const StreamModel& micro = model.micro;
  std::vector<Moments> moments(micro.dims);
  for (std::size_t i = 0; i < micro.centroid.size(); ++i) {
    Moments& sum = moments[i % micro.dims];
    const std::int64_t weight = micro.weight[i / micro.dims];
    const double centre = micro.centroid[i];
    const double shift = centre - sum.mean;
    sum.min = sum.count == 0 ? centre : std::min(sum.min, centre);
    sum.max = sum.count == 0 ? centre : std::max(sum.max, centre);
    sum.count += weight;
    sum.mean += shift * (static_cast<double>(weight) / static_cast<double>(sum.count));
    sum.m2 += micro.m2[i] + static_cast<double>(weight) * shift * (centre - sum.mean);
  }
  const auto problem = spread_complaint(moments, model.scaling.sphere, model.columns, "");
  if (problem) console.warn(*problem);
}

SpreadWatch::SpreadWatch(const ExecutionSpace& exec, const Scaling& scaling, const Input& input)
    : counter_(for_light_work(exec), scaling.dims()), sphere_(scaling.sphere), input_(&input) {}

void SpreadWatch::add(Points<double> points) {
  const std::int64_t missing = first_rows(*input_) - counter_.rows();
  if (missing > 0 && missing <= points.size) {
    counter_.add(points.slice(0, missing));
    const auto problem = complaint(" in the first " + count_of(counter_.rows(), "row"));
    if (problem) throw DataError(*problem);
    points = points.slice(missing, points.size - missing);
  }
  counter_.add(points);
}

bool SpreadWatch::has_passed() const { return counter_.rows() >= first_rows(*input_); }

void SpreadWatch::finish(Console& console) const {
  const auto problem = complaint("");
  if (!problem) return;
  if (input_->reader().repeatable() || counter_.rows() < first_rows(*input_)) {
    throw DataError(*problem);
  }
  console.warn(*problem);
}

std::optional<std::string> SpreadWatch::complaint(const std::string& among) const {
  return spread_complaint(counter_.moments(), sphere_, input_->reader().columns(), among);
}

std::optional<std::string> spread_complaint(std::span<const Moments> moments,
                                            std::optional<Sphere> sphere,
                                            const std::vector<io::Column>& columns,
                                            const std::string& among) {
  const auto dominant = dominant_column(moments, sphere);
  if (!dominant) return {};
  const std::string times =
      dominant->ratio < 1e15 ? grouped(std::llround(dominant->ratio)) : std::string("over 1e15");
  return io::column_title(columns[dominant->column]) + " has " + times +
         " times the typical spread" + among +
         ", and would decide the clusters alone: pass --normalize minmax, zscore or none";
}

}  // namespace shoal::cli
