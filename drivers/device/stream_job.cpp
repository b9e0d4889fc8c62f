#include <shoal/density_peaks.hpp>
#include <shoal/errors.hpp>
#include <shoal/stream.hpp>

#include "device/fit_scaling.hpp"
#include "device/jobs.hpp"
#include "device/transfer.hpp"
#include "stream/intake.hpp"
#include "stream/live.hpp"

namespace shoal::cli {
namespace {

/// A stream that takes chunks from the host, and prints where their rows went if that is asked for.
class FedStream {
 public:
  FedStream(const ExecutionSpace& exec, const StreamJob& job, const io::Checkpoint& record)
      : stream_(job.resumes ? Stream(exec, record.state, job.stream)
                            : Stream(exec, record.scaling.dims(), job.stream)),
        load_(exec, record.scaling),
        upload_labels_(exec),
        upload_times_(exec),
        earlier_far_rows_(record.far_rows) {
    if (!job.print_rows) return;
    printer_.emplace(record.input_rows, record.input_rows - record.skipped_rows);
    stream_.observe([this, exec](const Placements& rows) {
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
  void describe(const io::TableReader& reader, io::Checkpoint& record) const {
    record.state = stream_.state();
    record.far_rows = earlier_far_rows_ + load_.far_rows();
    record.classes = reader.classes();
    record.classes_overflowed = record.classes_overflowed || reader.classes_overflowed();
  }

 private:
  Stream stream_;
  PointLoader load_;
  Upload<int> upload_labels_;
  Upload<double> upload_times_;
  std::int64_t earlier_far_rows_;
  std::optional<RowPrinter> printer_;
};

/// Takes the input to its end, and leaves the last checkpoint. That comes before the flush, so that
/// a later run goes on as if this one had not ended.
void feed(const StreamJob& job, Input& input, Intake& intake, std::optional<SpreadWatch>& watch,
          FedStream& fed, io::Checkpoint& record, Checkpoints& checkpoints, Console& console) {
  const bool is_live = !input.reader().repeatable();
  const auto save = [&] {
    const Stopwatch taken;
    fed.describe(input.reader(), record);
    checkpoints.save(record, taken);
  };
  FlushTimer timer(job.stream.buffer, job.print_rows ? 0.1 : 1);
  std::optional<std::string> failure;
  console.begin("clustering");
  while (const io::Chunk* chunk = failure ? nullptr : intake.next()) {
    fed.take(*chunk, watch);
    if (is_live && timer.is_due(chunk->rows(), input.seconds())) fed.flush();
    try {
      fed.print();
    } catch (const IoError& error) {
      failure = error.what();
    }
    // Files that are about to be refused for their scaling must leave the folder free for a rerun.
    const bool may_be_refused = watch && !is_live && !watch->has_passed();
    if (may_be_refused || !checkpoints.is_due(record.input_rows)) continue;
    save();
    checkpoints.remove_outdated();
  }

  const bool can_print = !failure;
  if (!failure) failure = intake.failure();
  if (!failure) {
    if (watch) watch->finish(console);
    save();
  } else if (record.input_rows > std::max(checkpoints.rows(), record.skipped_rows) &&
             (is_live || !(intake.reversed() || checkpoints.would_replace_another()))) {
    // Files can be read again, so a failed start does not cost the result that was there.
    save();
    checkpoints.remove_outdated();
  }
  fed.flush();
  if (can_print) fed.print();
  if (!failure) return;
  if (checkpoints.rows() == 0) throw Error(*failure);
  throw Error(*failure + "; the checkpoint holds " + count_of(checkpoints.rows(), "row") +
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

io::SavedModel cluster_stream(const StreamJob& job, Input& input, io::Checkpoint& record,
                              Checkpoints& checkpoints, io::RunReport& report, Console& console) {
  const ExecutionSpace exec;
  input.expect_places(job.sphere);
  const Stopwatch online;
  const double read_before = input.seconds();
  Intake intake(input, settle_scaling(exec, job, input, record, console), checkpoints.folder(),
                record, console);
  std::optional<SpreadWatch> watch;
  if (!job.resumes && !record.scaling_chosen && input.columns() >= DominantColumn::least_columns) {
    watch.emplace(exec, record.scaling, input);
  }
  FedStream fed(exec, job, record);
  feed(job, input, intake, watch, fed, record, checkpoints, console);

  io::SavedModel model = model_of(record, job.peaks, fed.stream().model());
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
