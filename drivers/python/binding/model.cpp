#include "model.hpp"

#include <nanobind/stl/string.h>

#include <shoal/io/cores.hpp>

namespace shoal::python {
namespace {

nb::object messages_module() { return nb::module_::import_("shoal._messages"); }

}  // namespace

void start_kokkos() {
  if (Kokkos::is_initialized()) return;
  static const auto* const runtime = new Runtime({.cores = io::usable_cores(), .is_guest = true});
  Py_AtExit([] { delete runtime; });
}

std::string in_python_words(const std::string& text) {
  return nb::cast<std::string>(messages_module().attr("in_python_words")(text));
}

Diagnostics Mailbox::diagnostics() const {
  return Diagnostics([messages = messages_](Severity severity, const std::string& text) {
    messages->emplace_back(severity, text);
  });
}

void Mailbox::deliver(const Messages& messages) {
  for (const auto& [severity, text] : messages)
    messages_module().attr(severity == Severity::warning ? "warn" : "note")(text);
}

Model::Model(std::optional<int> threads) : threads_(threads) {
  start_kokkos();
  on_gpu_ = gpu_stream(ExecutionSpace()).has_value();
  // On a GPU all models share one instance, which serves one thread at a time.
  static const auto gpu_turn = std::make_shared<std::mutex>();
  turn_ = on_gpu_ ? gpu_turn : std::make_shared<std::mutex>();
}

void Model::call(const Work& work, double seconds) {
  const double long_work = on_gpu_ ? 20 : 0.5;
  Mailbox::Messages messages;
  without_gil(
      [&](const std::atomic<bool>& stop) {
        const std::scoped_lock lock(*turn_);
        work(stop);
        messages = mailbox_.take();
      },
      seconds > long_work);
  Mailbox::deliver(messages);
}

}  // namespace shoal::python
