#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <mutex>
#include <shoal/diagnostics.hpp>
#include <shoal/instances.hpp>
#include <shoal/io/results.hpp>

#include "interpreter.hpp"

namespace shoal::python {

namespace nb = nanobind;

/// Starts Kokkos if need be. It ends once Python has freed all that it ever will.
void start_kokkos();

/// Returns a message of the library with Python's names for the options.
[[nodiscard]] std::string in_python_words(const std::string& text);

/// Keeps the library's notes and warnings, which come without the GIL, until Python can be told.
class Mailbox {
 public:
  using Messages = std::vector<std::pair<Severity, std::string>>;

  [[nodiscard]] Diagnostics diagnostics() const;
  [[nodiscard]] Messages take() const { return std::exchange(*messages_, {}); }
  static void deliver(const Messages& messages);

 private:
  std::shared_ptr<Messages> messages_ = std::make_shared<Messages>();
};

/// What the two estimators' models share. Each call takes its turn, without the GIL.
class Model {
 protected:
  explicit Model(std::optional<int> threads);

  /// `seconds` is about how long the work would take on one core.
  void call(const Work& work, double seconds = 0);

  /// Returns what make() does, in such a call.
  template <class Make>
  auto get(const Make& make) {
    decltype(make()) value;
    call([&](const std::atomic<bool>& /*stop*/) { value = make(); });
    return value;
  }

  [[nodiscard]] const Diagnostics& diagnostics() const { return diagnostics_; }
  [[nodiscard]] ExecutionSpace instance(std::optional<StepSize> step = {}) const {
    return instance_for(threads_, step);
  }
  [[nodiscard]] std::optional<int> threads() const { return threads_; }

  [[nodiscard]] static io::Existing existing(bool force) {
    return force ? io::Existing::replace : io::Existing::refuse;
  }

 private:
  std::optional<int> threads_;
  bool on_gpu_ = false;
  std::shared_ptr<std::mutex> turn_;
  Mailbox mailbox_;
  Diagnostics diagnostics_ = mailbox_.diagnostics();
};

void bind_cluster_model(nb::module_& core);
void bind_region_model(nb::module_& core);

}  // namespace shoal::python
