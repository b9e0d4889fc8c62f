// The module shoal._core. The package's Python files are its only callers.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <shoal/expression.hpp>
#include <shoal/io/column_choice.hpp>
#include <shoal/io/dates.hpp>
#include <shoal/version.hpp>

#include "arrays.hpp"
#include "model.hpp"

namespace shoal::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* /*unused*/) {
  const auto raise = [](PyObject* type, const std::exception& error) {
    PyErr_SetString(type, in_python_words(error.what()).c_str());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const IoError& error) {
    raise(PyExc_OSError, error);
  } catch (const std::filesystem::filesystem_error& error) {
    raise(PyExc_OSError, error);
  } catch (const InvalidArgument& error) {
    raise(PyExc_ValueError, error);
  } catch (const DataError& error) {
    raise(PyExc_ValueError, error);
  } catch (const std::exception& error) {
    if (!is_out_of_memory(error)) throw;
    PyErr_NoMemory();
  }
}

std::vector<int> choose_columns(const std::vector<std::string>& names,
                                const std::vector<std::optional<std::vector<double>>>& samples,
                                const std::vector<int>& other_roles) {
  const Mailbox mailbox;
  std::vector<int> chosen = io::choose_columns(names, samples, other_roles, mailbox.diagnostics());
  Mailbox::deliver(mailbox.take());
  return chosen;
}

/// An empty text is a missing date.
nb::object parse_dates(const std::vector<std::string>& texts) {
  std::vector<double> seconds;
  for (const std::string& text : texts) {
    const std::optional<double> date = text.empty() ? NAN : io::parse_date_in_any_form(text);
    if (!date)
      throw DataError(
          excerpt(text) +
          " is no date that can be read in only one way; convert the times to dates first");
    seconds.push_back(*date);
  }
  return to_numpy(std::move(seconds));
}

/// Returns the columns of numbers that a reward names, and its column of classes.
std::pair<std::vector<std::string>, std::string> columns_of_reward(const std::string& text) {
  const Expression expression(text);
  std::vector<std::string> names;
  for (const Expression::Node* node : expression.columns()) names.push_back(node->name);
  return {names, expression.class_column()};
}

std::optional<std::pair<int, std::uintptr_t>> gpu() {
  start_kokkos();
  const std::optional<GpuStream> stream = gpu_stream(ExecutionSpace());
  return stream ? std::optional(std::pair(stream->device, stream->handle)) : std::nullopt;
}

void bind(nb::module_& core) {
  // An estimator that a daemon thread holds at the exit is no fault.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  stop_work_at_exit();
  core.attr("version") = std::string(version);
  core.attr("backend") = backend_name();
  core.attr("sample_rows") = io::sample_rows;
  core.def("gpu", gpu);
  core.def("find_columns", io::find_columns);
  core.def("choose_columns", choose_columns);
  core.def("parse_dates", parse_dates);
  core.def("columns_of_reward", columns_of_reward);
  core.def("holds_regions", [](const std::filesystem::path& folder) {
    return io::holds_model(folder, io::Method::clever);
  });
  bind_cluster_model(core);
  bind_region_model(core);
}

}  // namespace
}  // namespace shoal::python

NB_MODULE(_core, core) { shoal::python::bind(core); }
