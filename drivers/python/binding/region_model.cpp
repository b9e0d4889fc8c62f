// The compiled half of shoal.RegionFinder. It holds a result, which never changes.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <shoal/io/region_table.hpp>
#include <shoal/region_finder.hpp>

#include "arrays.hpp"
#include "assigners.hpp"
#include "console/describe.hpp"
#include "model.hpp"
#include "parameters.hpp"

namespace shoal::python {
namespace {

using Names = std::vector<std::string>;

/// Keeps the arrays of a search alive.
struct Objects {
  Rows rows;
  Names columns;
  bool are_distances = false;
  std::optional<Rows> values;
  Names value_columns;
  bool values_are_cases = false;
  Numbers<int> labels;
  Names classes;
  Numbers<double> weights;

  [[nodiscard]] RegionData data() const {
    RegionData data{.columns = columns,
                    .values = values ? raw_rows(*values) : RawRows(),
                    .value_columns = value_columns,
                    .labels = span_of(labels),
                    .classes = classes,
                    .weights = span_of(weights),
                    .values_are_cases = values_are_cases};
    (are_distances ? data.distances : data.coordinates) = raw_rows(rows);
    return data;
  }
};

class RegionModel : Model {
 public:
  RegionModel(const Objects& objects, const nb::dict& parameters, const RegionModel* earlier,
              std::optional<int> threads)
      : Model(threads) {
    const RegionFinderOptions options = region_options(parameters);
    const RegionData data = objects.data();
    call(
        [&](const std::atomic<bool>& stop) {
          RegionFinder finder(instance(), options,
                              {.diagnostics = diagnostics(), .interrupted = &stop});
          if (earlier != nullptr) finder.resume(earlier->result_);
          result_ = finder.find(data);
        },
        INFINITY);
  }

  RegionModel(const std::filesystem::path& folder, std::optional<int> threads) : Model(threads) {
    call([&](const auto& /*stop*/) {
      result_ = io::load_regions(folder);
      files_ = io::load_region_files(folder);
    });
  }

  nb::object assign(const Rows& rows, bool skip_bad_rows) {
    const RawRows raw = raw_rows(rows);
    const auto sites = static_cast<int>(result_.sites.regions.size());
    const Assigners::Call wanted{
        raw, {}, StepSize{raw.size(), sites, raw.columns()}.seconds(), skip_bad_rows};
    Labels labels;
    call(
        [&](const std::atomic<bool>& stop) {
          labels = assigners_.label(wanted, threads(), stop, [&](const ExecutionSpace& exec) {
            return Assigner(exec, result_);
          });
        },
        wanted.seconds);
    return to_numpy(std::move(labels.cluster));
  }

  /// Returns the columns of regions.csv as lists.
  [[nodiscard]] nb::dict table() const {
    const io::RegionTable table = io::region_table(result_);
    nb::dict columns;
    for (std::size_t k = 0; k < table.names.size(); ++k) {
      nb::list cells;
      for (const auto& row : table.rows) {
        if (const auto* const text = std::get_if<std::string>(&row[k])) {
          cells.append(to_text(*text));
        } else {
          std::visit([&](const auto& number) { cells.append(number); }, row[k]);
        }
      }
      columns[to_text(table.names[k])] = cells;
    }
    return columns;
  }

  void save(const std::filesystem::path& folder, bool force) {
    call([&](const auto& /*stop*/) {
      files_ ? io::save(*files_, folder, existing(force))
             : io::save(result_, folder, existing(force));
    });
  }

  [[nodiscard]] const RegionResult& result() const { return result_; }

 private:
  RegionResult result_;
  std::optional<io::RegionFiles> files_;  ///< those that it was loaded from
  Assigners assigners_;
};

}  // namespace

void bind_region_model(nb::module_& core) {
  using Threads = std::optional<int>;
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<Objects>(core, "Objects")
      .def(nb::init<Rows, Names, bool, std::optional<Rows>, Names, bool, Numbers<int>, Names,
                    Numbers<double>>(),
           given, given, given, optional, given, given, optional, given, optional);
  nb::class_<RegionModel>(core, "RegionModel")
      .def(nb::init<const Objects&, const nb::dict&, const RegionModel*, Threads>(), given, given,
           optional, optional)
      .def(nb::init<const std::filesystem::path&, Threads>(), given, optional)
      .def("assign", &RegionModel::assign)
      .def("table", &RegionModel::table)
      .def("save", &RegionModel::save)
      .def("labels", [](const RegionModel& model) { return to_numpy(model.result().labels()); })
      .def("fitness", [](const RegionModel& model) { return model.result().model.fitness(); })
      .def("summary", [](const RegionModel& model) { return cli::describe_result(model.result()); })
      .def("parameters",
           [](const RegionModel& model) { return parameters_of(model.result().finder_options()); })
      .def("columns", [](const RegionModel& model) { return names_of(model.result().columns); });
}

}  // namespace shoal::python
