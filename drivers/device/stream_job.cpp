#include <shoal/density_peaks.hpp>
#include <shoal/errors.hpp>
#include <shoal/stream.hpp>

#include "device/fit_scaling.hpp"
#include "device/jobs.hpp"
#include "device/transfer.hpp"
#include "job/each_rank.hpp"
#include "stream/live.hpp"
#include "stream/supply.hpp"

namespace shoal::cli {
namespace {

/// A stream that takes chunks from the host, and prints where their rows went if that is asked for.
class FedStream {
 public:
  FedStream(const ExecutionSpace& exec, const StreamJob& job, const io::Checkpoint& record,
            const StreamRanks& ranks)
      : stream_(job.resumes ? Stream(exec, record.state, job.stream, ranks)
                            : Stream(exec, record.scaling.dims(), job.stream, ranks)),
        load_(exec, record.scaling),
        upload_labels_(exec),
        upload_times_(exec),
        earlier_far_rows_(record.far_rows) {
    if (!job.print_rows) return;
    if (leads_job()) printer_.emplace(record.input_rows, record.input_rows - record.skipped_rows);
    stream_.observe([this, exec](const Placements& rows) {
      if (!printer_) return;
      printer_->place(rows.first_row, detail::to_vector(exec, rows.ids),
                      detail::to_vector(exec, rows.absorbed));
    });
  }

  [[nodiscard]] const Stream& stream() const { return stream_; }

  void take(const io::Chunk& chunk, std::optional<SpreadWatch>& watch) {
    if (printer_) printer_->expect(chunk);
    if (chunk.rows() == 0) return;
    // These go first: an upload waits for earlier work, and theirs are the short copies.
    const Vector<const int> labels = upload_labels_(chunk.labels);
    const Vector<const double> times = upload_times_(chunk.times);
    const Points<double> points = load_(chunk.values);
    if (watch) watch->add(points);
    stream_.update(points, labels, times);
  }

  void flush() { stream_.flush(); }

  void print() {
    if (printer_) printer_->print();
  }

  /// Brings the record level with the rows that were taken.
  void describe(io::Checkpoint& record) const {
    record.state = stream_.state();
    record.far_rows = earlier_far_rows_ + job_ranks().sum_of(load_.far_rows());
  }

 private:
  Stream stream_;
  PointLoader load_;
  Upload<int> upload_labels_;
  Upload<double> upload_times_;
  std::int64_t earlier_far_rows_;
  std::optional<RowPrinter> printer_;
};

/// What rank 0, by its clock, has all ranks do after some rows.
struct Orders {
  bool save;
  bool stop;
};

/// Takes the input to its end, and leaves the last checkpoint. That comes before the flush, so that
/// a later run goes on as if this one had not ended.
void feed(const StreamJob& job, const StreamInput& input, Supply& supply,
          std::optional<SpreadWatch>& watch, FedStream& fed, io::Checkpoint& record,
          Checkpoints& checkpoints, Console& console) {
  const bool is_live = !input.repeatable();
  const auto save = [&](bool replaces) {
    const Stopwatch taken;
    fed.describe(record);
    supply.update_record();
    console.collect();
    on_first_rank([&] {
      checkpoints.save(record, taken);
      if (replaces) checkpoints.remove_outdated();
    });
  };
  FlushTimer timer(job.stream.buffer, job.print_rows ? 0.1 : 1);
  std::optional<Supply::Failure> failure;
  console.begin("clustering");
  while (const io::Chunk* chunk = supply.next()) {
    fed.take(*chunk, watch);
    if (is_live && job_ranks().value_of(0, timer.is_due(chunk->rows(), input.seconds()))) {
      fed.flush();
    }
    try {
      fed.print();
    } catch (const IoError& error) {
      failure = {error.what()};
    }
    // Files that are about to be refused for their scaling must leave the folder free for a rerun.
    const bool may_be_refused = watch && !is_live && !watch->has_passed();
    const Orders orders = job_ranks().value_of(
        0, Orders{!may_be_refused && checkpoints.is_due(record.input_rows), failure.has_value()});
    if (orders.save) save(true);
    if (!orders.stop) continue;
    failure = failure.value_or(Supply::Failure{});
    break;
  }

  const bool can_print = !failure;
  if (!failure) failure = supply.failure();
  if (!failure) {
    if (watch) watch->finish(console);
    save(false);
  } else if (job_ranks().value_of(
                 0, record.input_rows > std::max(checkpoints.rows(), record.skipped_rows) &&
                        (is_live || !(failure->reversed || checkpoints.would_replace_another())))) {
    // Files can be read again, so a failed start does not cost the result that was there.
    save(true);
  }
  fed.flush();
  if (can_print) on_first_rank([&] { fed.print(); });
  if (!failure) return;
  if (checkpoints.rows() == 0) throw Error(failure->message);
  throw Error(failure->message + "; the checkpoint holds " + counted(checkpoints.rows(), "row") +
              ", and --resume carries on from there");
}

/// The result, but for its clusters.
io::SavedModel model_of(const io::Checkpoint& record, const PeaksOptions& peaks,
                        StreamModel micro) {
  if (micro.size() == 0) throw DataError("the input has no row that can be clustered");
  const io::Coverage all = {micro.clock.origin(), micro.clock.now(micro.counts.rows),
                            micro.counts.expired};
  io::SavedModel model = {record.columns,
                          record.scaling,
                          record.stream_options,
                          peaks,
                          record.classes,
                          std::move(micro),
                          {},
                          record.time,
                          all};
  // The reader may know a label that only skipped rows had.
  model.classes.resize(model.micro.classes);
  return model;
}

/// A count that the micro-clusters cannot meet must not cost the user a pass over a long stream.
void find_clusters(const ExecutionSpace& exec, io::SavedModel& model, io::RunReport& report,
                   Console& console) {
  const Stopwatch watch;
  const MicroClusters micro_clusters = to_device(exec, model.micro);
  PeaksOptions& options = model.peaks_options;
  try {
    model.macro = to_host(exec, density_peaks(exec, micro_clusters, options));
  } catch (const DataError& error) {
    if (!options.clusters) throw;
    console.warn("--clusters " + std::to_string(*options.clusters) + " cannot be met (" +
                 error.what() + "), so the number of clusters was chosen automatically");
    options.clusters.reset();
    options.paper_rule = false;
    model.macro = to_host(exec, density_peaks(exec, micro_clusters, options));
  }
  report.seconds.macro = watch.seconds();
}

}  // namespace

std::optional<io::SavedModel> cluster_stream(const StreamJob& job, StreamInput& input,
                                             io::Checkpoint& record, Checkpoints& checkpoints,
                                             io::RunReport& report, Console& console) {
  const ExecutionSpace exec;
  for (Input& own : input.own()) own.expect_places(job.sphere);
  const Stopwatch online;
  const double read_before = input.seconds();
  const std::unique_ptr<Supply> supply =
      make_supply(input, settle_scaling(exec, job, input, record, console), checkpoints.folder(),
                  record, console);
  std::optional<SpreadWatch> watch;
  if (!job.resumes && !record.scaling_chosen && input.width() >= DominantColumn::least_columns) {
    watch.emplace(exec, record.scaling, input);
  }
  const bool merges = input.mode() == StreamInput::Mode::merged;
  FedStream fed(exec, job, record,
                {Communicator(job_ranks()), merges ? RowOrder::by_time : RowOrder::by_rank});
  feed(job, input, *supply, watch, fed, record, checkpoints, console);
  StreamModel micro = fed.stream().model();
  report.ranks = job_ranks().size();
  report.bytes_sent = job_ranks().max_of(job_ranks().bytes_sent());
  if (!leads_job()) return {};

  io::SavedModel model = model_of(record, job.peaks, std::move(micro));
  if (job.resumes && !record.scaling_chosen) warn_of_spread(model, console);
  report.seconds.online =
      online.seconds() - (input.seconds() - read_before) - checkpoints.seconds();
  find_clusters(exec, model, report, console);
  return model;
}

io::SavedModel cluster_window(const io::Checkpoint& record, const WindowOptions& options,
                              const PeaksOptions& peaks, io::RunReport& report, Console& console) {
  const ExecutionSpace exec;
  const Stream stream(exec, record.state, record.stream_options);
  io::SavedModel model;
  if (options.horizon || options.at) {
    Window window = stream.window(options);
    // Snapshots do not say which rows were absorbed, so a window has no such rate.
    window.clusters.counts.initial = window.points;
    model = model_of(record, peaks, std::move(window.clusters));
    model.coverage = {window.from, window.to, window.missing_points};
  } else {
    model = model_of(record, peaks, stream.model());
  }
  find_clusters(exec, model, report, console);
  return model;
}

}  // namespace shoal::cli
