// The compiled half of shoal.StreamClusterer. It finds the clusters only when they are asked for.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <shoal/cluster_totals.hpp>
#include <shoal/io/snapshot_store.hpp>
#include <shoal/stream_clusterer.hpp>

#include "arrays.hpp"
#include "assigners.hpp"
#include "console/describe.hpp"
#include "model.hpp"
#include "parameters.hpp"

namespace shoal::python {
namespace {

nb::tuple to_python(Labels labels) {
  return nb::make_tuple(to_numpy(std::move(labels.cluster)), to_numpy(std::move(labels.score)),
                        to_numpy(std::move(labels.outlier)));
}

std::vector<double> in_input_units(const Scaling& scaling, std::span<const double> points) {
  std::vector<double> all;
  for (; !points.empty(); points = points.subspan(scaling.dims()))
    std::ranges::copy(scaling.to_input(points.first(scaling.dims())), std::back_inserter(all));
  return all;
}

std::vector<int> ids_of(const StreamResult& result, std::vector<int> clusters) {
  for (int& cluster : clusters) cluster = result.id_of(cluster);
  return clusters;
}

class ClusterModel : Model {
 public:
  ClusterModel(const std::vector<std::string>& names, const std::string& time,
               const std::optional<std::string>& date_format, const std::string& weight,
               const nb::dict& parameters, std::optional<int> threads)
      : Model(threads), schema_(names) {
    schema_.time = {time, date_format.has_value(), date_format.value_or("")};
    schema_.weight = weight;
    start({schema_, stream_options(parameters, schema_.time)});
  }

  ClusterModel(const std::filesystem::path& folder, std::optional<int> threads) : Model(threads) {
    call([&](const auto& /*stop*/) {
      if (!io::holds_running_stream(folder)) keep(io::load_clusters(folder));
      if (!io::SnapshotStore::to_read(folder).has_checkpoint()) return;
      const ClustererState state = io::load_state(folder, diagnostics());
      schema_ = state.schema;
      log_ = io::load_track_log(folder, state);
      StreamClustererOptions options = state.options();
      if (result_) options.live_peaks = result_->peaks_options;
      start({schema_, options, state});
    });
  }

  ClusterModel(StreamResult result, std::optional<int> threads) : Model(threads) {
    keep(std::move(result));
  }

  /// Carries the stream on under other parameters, and tells whether they choose other clusters.
  bool reconfigure(const nb::dict& parameters) {
    const StreamClustererOptions options = stream_options(parameters, schema_.time);
    return get([&] {
      if (options_.half_life && !options.half_life) fail_to_change("--half-life to None", "one");
      if (options_.track_every && !options.track_every)
        fail_to_change("--track-every to None", "one");
      const bool regroups = options.live_peaks != options_.live_peaks;
      if (clusterer_ || regroups) start({schema_, options, stream().state()});
      if (regroups) result_.reset();
      options_ = options;
      return regroups;
    });
  }

  void measure(const Rows& rows, const Numbers<double>& weights) {
    call([&, raw = raw_rows(rows)](const auto& /*stop*/) {
      stream().measure(raw, span_of(weights));
    });
  }

  /// Returns the rows' labels if they are watched.
  nb::object update(const Rows& rows, const Numbers<double>& times, const Numbers<double>& weights,
                    bool watches) {
    const RawRows raw = raw_rows(rows);
    const RowTags tags{.times = span_of(times), .weights = span_of(weights)};
    Labels labels;
    call(
        [&](const std::atomic<bool>& stop) {
          StreamClusterer& clusterer = stream();
          result_.reset();
          if (watches) labels = clusterer.watch(raw, tags, &stop);
          if (!watches) clusterer.update(raw, tags, &stop);
          // The caller may free or change the rows once this call returns.
          if (!raw.on_host()) ExecutionSpace().fence("shoal::python::update");
        },
        seconds_for(raw));
    return watches ? nb::object(to_python(std::move(labels))) : nb::none();
  }

  std::pair<std::string, std::string> log() {
    return get([&] { return std::pair(log_.events, log_.tracks); });
  }

  nb::tuple assign(const Rows& rows, bool score, std::optional<double> alarm_rate) {
    const RawRows raw = raw_rows(rows);
    const Assigners::Call wanted{
        raw, {score, alarm_rate}, seconds_for(raw), options_.skip_bad_rows};
    wanted.options.validate();
    Labels labels;
    call(
        [&](const std::atomic<bool>& stop) {
          const StreamResult& now = result();
          labels = assigners_.label(wanted, threads(), stop, [&](const ExecutionSpace& exec) {
            return Assigner(exec, now, wanted.options);
          });
        },
        wanted.seconds);
    return to_python(std::move(labels));
  }

  std::unique_ptr<ClusterModel> window(const nb::dict& parameters) {
    const WindowOptions span = window_options(parameters, schema_.time);
    const PeaksOptions peaks = peaks_options(parameters);
    return std::make_unique<ClusterModel>(get([&] { return stream().window(span, peaks); }),
                                          threads());
  }

  nb::dict clusters() {
    const auto now = shared_result();
    const ClusterTotals totals = cluster_totals(now->micro, now->macro);
    std::vector<int> numbers(totals.weight.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    nb::dict found;
    found["ids"] = to_numpy(ids_of(*now, numbers));
    found["weights"] = to_numpy(totals.weight);
    found["centres"] = to_numpy(in_input_units(now->scaling, totals.centroid));
    found["micro_ids"] = to_numpy(ids_of(*now, now->macro.cluster));
    found["micro_weights"] = to_numpy(now->micro.weight);
    found["micro_centres"] = to_numpy(in_input_units(now->scaling, now->micro.centroid));
    return found;
  }

  std::string summary() { return in_python_words(cli::describe_result(*shared_result())); }

  std::int64_t rows() {
    return get(
        [&] { return clusterer_ ? clusterer_->state().rows() : result_->micro.counts.rows; });
  }

  void save(const std::filesystem::path& folder, bool force) {
    call([&](const auto& /*stop*/) {
      const StreamResult& now = result();
      if (!clusterer_) return io::save(now, folder, existing(force));
      io::save(now, clusterer_->state(), log_, folder, existing(force));
    });
  }

  [[nodiscard]] nb::dict parameters() const { return parameters_of(options_, schema_.time); }
  [[nodiscard]] const Schema& schema() const { return schema_; }

 private:
  void start(const StreamSetup& setup) {
    const StreamOptions online = setup.stream_options(1);
    const auto step = StepSize::of_stream(online.buffer, online.micro_clusters, schema_.width());
    clusterer_ = StreamClusterer(instance(step), setup, {.diagnostics = diagnostics()});
    clusterer_->observe_periods([this](const Period& period) { log_.add(period, schema_.time); });
    options_ = setup.options;
    centres_ = online.micro_clusters;
  }

  void keep(StreamResult result) {
    result_ = std::make_shared<StreamResult>(std::move(result));
    assigners_.clear();
    if (clusterer_) return;
    schema_.columns = result_->columns;
    schema_.time = result_->time;
    options_ = options_in_force(result_->stream_options, result_->scaling);
    options_.live_peaks = result_->peaks_options;
    centres_ = result_->stream_options.micro_clusters;
  }

  StreamClusterer& stream() {
    if (clusterer_) return *clusterer_;
    throw InvalidArgument("these are the clusters of a window, or were saved without their stream");
  }

  const StreamResult& result() {
    if (result_) return *result_;
    keep(stream().clusters(options_.live_peaks));
    clusterer_->keep_ids(*result_);
    return *result_;
  }

  std::shared_ptr<const StreamResult> shared_result() {
    return get([&] {
      result();
      return result_;
    });
  }

  [[nodiscard]] double seconds_for(const RawRows& rows) const {
    return StepSize{rows.size(), centres_, rows.columns()}.seconds();
  }

  Schema schema_;
  StreamClustererOptions options_;
  int centres_ = 0;
  std::optional<StreamClusterer> clusterer_;
  io::TrackLog log_;
  std::shared_ptr<const StreamResult> result_;  ///< null if rows have come since it was found
  Assigners assigners_;
};

}  // namespace

void bind_cluster_model(nb::module_& core) {
  using Threads = std::optional<int>;
  using Text = const std::string&;
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<ClusterModel>(core, "ClusterModel")
      .def(nb::init<const std::vector<std::string>&, Text, const std::optional<std::string>&, Text,
                    const nb::dict&, Threads>(),
           given, given, optional, given, given, optional)
      .def(nb::init<const std::filesystem::path&, Threads>(), given, optional)
      .def("reconfigure", &ClusterModel::reconfigure)
      .def("measure", &ClusterModel::measure, given, optional)
      .def("update", &ClusterModel::update, given, optional, optional, given)
      .def("log", &ClusterModel::log)
      .def("assign", &ClusterModel::assign, given, given, optional)
      .def("window", &ClusterModel::window)
      .def("clusters", &ClusterModel::clusters)
      .def("summary", &ClusterModel::summary)
      .def("rows", &ClusterModel::rows)
      .def("save", &ClusterModel::save)
      .def("parameters", &ClusterModel::parameters)
      .def("columns", [](const ClusterModel& model) { return names_of(model.schema().columns); })
      .def("tags", [](const ClusterModel& model) {
        const Schema& schema = model.schema();
        return nb::make_tuple(to_text(schema.time.name), schema.time.dates, to_text(schema.weight));
      });
}

}  // namespace shoal::python
