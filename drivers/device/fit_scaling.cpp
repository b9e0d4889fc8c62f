#include "device/fit_scaling.hpp"

#include <limits>
#include <shoal/errors.hpp>

#include "device/transfer.hpp"
#include "job/each_rank.hpp"

namespace shoal::cli {
namespace {

/// The memory for rows that wait for their scaling.
constexpr std::int64_t store_budget = 256 << 20;

/// A run that stops before a pipe has sent this many rows saves them under a provisional scaling,
/// which the next run fits again.
constexpr std::int64_t enough_rows = 100;
constexpr const char* provisional = "first few rows";

/// The rows that stand for a whole input until more is known.
std::int64_t first_rows(int columns) {
  return std::min<std::int64_t>(65'536, store_budget / (columns * std::int64_t{sizeof(double)}));
}

/// Chan, Golub and LeVeque's update.
void join(Moments& sum, const Moments& part) {
  if (part.count == 0) return;
  if (sum.count == 0) {
    sum = part;
    return;
  }
  const double shift = part.mean - sum.mean;
  const double share =
      static_cast<double>(part.count) / static_cast<double>(sum.count + part.count);
  sum = {sum.count + part.count, std::min(sum.min, part.min), std::max(sum.max, part.max),
         sum.mean + shift * share,
         sum.m2 + part.m2 + shift * shift * static_cast<double>(sum.count) * share};
}

std::vector<Moments> of_all_ranks(const std::vector<Moments>& own) {
  const std::vector<Moments> all = job_ranks().joined(own);
  std::vector<Moments> sums(own.size());
  for (std::size_t i = 0; i < all.size(); ++i) join(sums[i % own.size()], all[i]);
  return sums;
}

/// Measures the rows that this rank reads.
class Measure {
 public:
  Measure(const ExecutionSpace& exec, const StreamJob& job, int columns)
      : unscaled_(Scaling::unscaled(columns, job.sphere)),
        counter_(for_light_work(exec), unscaled_.dims()),
        load_(exec, unscaled_),
        upload_(exec) {}

  [[nodiscard]] std::int64_t rows() const { return counter_.rows(); }

  /// Unscaled points, whose places are unit vectors already.
  void take_points(std::span<const double> values) {
    const int dims = unscaled_.dims();
    counter_.add(Matrix<const double>(upload_(values).data(), values.size() / dims, dims));
  }

  /// Takes the chunks that `next` gives, until there are `limit` rows in all.
  template <class Next>
  void take(const Next& next, std::int64_t limit = std::numeric_limits<std::int64_t>::max()) {
    while (counter_.rows() < limit) {
      const io::Chunk* chunk = next();
      if (chunk == nullptr) break;
      if (chunk->values.empty()) continue;
      const Points<double> points = load_(chunk->values);
      counter_.add(points.slice(0, std::min(points.size, limit - counter_.rows())));
    }
  }

  /// On all ranks together.
  [[nodiscard]] Scaling fit(Normalization method) const {
    return Scaling::fit(method, of_all_ranks(counter_.moments()), unscaled_.sphere);
  }

 private:
  Scaling unscaled_;
  MomentCounter counter_;
  PointLoader load_;
  Upload<double> upload_;
};

void measure_ranges(Measure& measure, const StreamJob& job, const StreamInput& input) try {
  io::ReadOptions options;
  options.model_columns = input.columns();
  Console silent(true);
  Input ranges({job.ranges}, options, silent);
  ranges.expect_places(job.sphere);
  measure.take([&] { return ranges.next(); });
  if (ranges.rows() - ranges.skipped_rows() < 2) throw DataError(job.ranges + " has only one row");
} catch (const DataError& error) {
  throw DataError(
      "--ranges takes a table with the input's columns, such as a row of lows and a row of "
      "highs: " +
      std::string(error.what()));
}

/// Keeps the rows if there is a place for them and they fit, which saves parsing them again.
void measure_files(Measure& measure, Input& input, RowStore* kept) {
  bool fits = kept != nullptr;
  measure.take([&]() -> const io::Chunk* {
    if (input.is_interrupted()) throw Error("stopped by a signal, before any row was clustered");
    const io::Chunk* chunk = input.next();
    if (chunk == nullptr || !fits) return chunk;
    // Input that is far too large shows it early. An estimate costs time at worst, as rows that
    // are read again give the same result.
    const double share = std::min(1.0, 0.1 + 2 * input.reader().progress().value_or(1));
    fits = static_cast<double>(kept->bytes()) <= store_budget * share;
    fits ? kept->append(*chunk) : kept->clear();
    return chunk;
  });
  if (input.ranks().min_of(fits)) return;
  if (kept != nullptr) kept->clear();
  input.restart();
}

/// It makes do with fewer rows if they are slow to come, or if the run must stop: then they still
/// reach the checkpoint, and the input's error is met again after them. Returns whether it must.
bool measure_pipe(Measure& measure, Input& input, RowStore& kept) {
  constexpr double patience = 5;
  const double start = input.seconds();
  bool fails = false;
  const auto next = [&]() -> const io::Chunk* {
    if (input.seconds() - start > patience && measure.rows() >= enough_rows) return nullptr;
    try {
      const io::Chunk* chunk = input.next();
      if (chunk != nullptr) kept.append(*chunk);
      return chunk;
    } catch (const DataError&) {
      if (kept.rows() == 0) throw;
      fails = true;
      return nullptr;
    }
  };
  measure.take(next, first_rows(input.columns()));
  if (input.is_interrupted() && kept.rows() == 0) throw Error("stopped by a signal");
  return fails || input.is_interrupted();
}

/// Returns the source of the scaling, as in RunReport.
std::string measure_input(Measure& measure, StreamInput& input, RowStore& kept) {
  if (input.mode() == StreamInput::Mode::split) {
    measure_files(measure, input.own().front(), &kept);
    return "input";
  }
  bool too_few = false;
  on_each_rank([&] {
    for (Input& own : input.own()) {
      if (!input.repeatable()) {
        too_few = measure_pipe(measure, own, kept) && measure.rows() < enough_rows;
      } else {
        measure_files(measure, own, input.mode() == StreamInput::Mode::merged ? nullptr : &kept);
      }
    }
  });
  if (input.repeatable()) return "input";
  return job_ranks().value_of(0, too_few) ? provisional : "first rows";
}

/// Fits the scaling to the input, and to any rows that wait in the record under a provisional one.
void fit_to_input(const ExecutionSpace& exec, const StreamJob& job, Normalization method,
                  StreamInput& input, RowStore& kept, io::Checkpoint& record) {
  std::vector<double>& waiting = record.state.waiting.values;
  const Scaling& scaling = record.scaling;
  const auto change_waiting = [&](auto change) {
    for (std::size_t i = 0; i < waiting.size(); ++i) {
      const std::size_t k = i % scaling.dims();
      waiting[i] = change(waiting[i], scaling.offset[k], scaling.scale[k]);
    }
  };
  change_waiting([](double value, double offset, double scale) { return value * scale + offset; });
  Measure measure(exec, job, input.width());
  if (leads_job()) measure.take_points(waiting);
  record.scaling_source = measure_input(measure, input, kept);
  record.scaling = measure.fit(method);
  change_waiting(
      [](double value, double offset, double scale) { return (value - offset) / scale; });
}

}  // namespace

RowStore settle_scaling(const ExecutionSpace& exec, const StreamJob& job, StreamInput& input,
                        io::Checkpoint& record, Console& console) {
  RowStore kept(input.width());
  console.begin("measuring");
  const auto fit_to_ranges = [&](Normalization method) {
    Measure measure(exec, job, input.width());
    on_first_rank([&] { measure_ranges(measure, job, input); });
    return measure.fit(method);
  };
  if (job.resumes) {
    if (!job.ranges.empty() && (record.scaling_source != "ranges" ||
                                fit_to_ranges(record.scaling.method) != record.scaling)) {
      throw InvalidArgument("--resume cannot change --ranges: the stream has another scaling");
    }
    if (record.scaling_source == provisional && record.state.model.counts.rows == 0) {
      fit_to_input(exec, job, record.scaling.method, input, kept, record);
    }
  } else if (!job.ranges.empty()) {
    record.scaling_source = "ranges";
    record.scaling = fit_to_ranges(job.normalize.value_or(Normalization::minmax));
  } else if (job.normalize.value_or(Normalization::none) == Normalization::none) {
    record.scaling = Scaling::unscaled(input.width(), job.sphere);
  } else {
    fit_to_input(exec, job, *job.normalize, input, kept, record);
  }
  return kept;
}

void warn_of_spread(const io::SavedModel& model, Console& console) {
  const StreamModel& micro = model.micro;
  std::vector<Moments> moments(micro.dims);
  for (std::size_t i = 0; i < micro.centroid.size(); ++i) {
    const double centre = micro.centroid[i];
    join(moments[i % micro.dims],
         {micro.weight[i / micro.dims], centre, centre, centre, micro.m2[i]});
  }
  const auto problem = spread_complaint(moments, model.scaling.sphere, model.columns, "");
  if (problem) console.warn(*problem);
}

SpreadWatch::SpreadWatch(const ExecutionSpace& exec, const Scaling& scaling,
                         const StreamInput& input)
    : counter_(for_light_work(exec), scaling.dims()), sphere_(scaling.sphere), input_(&input) {}

void SpreadWatch::add(Points<double> points) {
  if (!has_passed()) {
    const HostCommunicator::Share share = job_ranks().share(points.size);
    const std::int64_t taken = std::min(share.total, first_rows(input_->width()) - rows_);
    const std::int64_t own = std::clamp<std::int64_t>(taken - share.first, 0, points.size);
    counter_.add(points.slice(0, own));
    points = points.slice(own, points.size - own);
    rows_ += taken;
    if (!has_passed()) return;
    const auto problem = complaint(" in the first " + counted(rows_, "row"));
    if (problem) throw DataError(*problem);
  }
  counter_.add(points);
}

bool SpreadWatch::has_passed() const { return rows_ == first_rows(input_->width()); }

void SpreadWatch::finish(Console& console) const {
  const auto problem = complaint("");
  if (!problem) return;
  if (input_->repeatable() || !has_passed()) {
    throw DataError(*problem);
  }
  console.warn(*problem);
}

std::optional<std::string> SpreadWatch::complaint(const std::string& among) const {
  return spread_complaint(of_all_ranks(counter_.moments()), sphere_, input_->columns(), among);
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
