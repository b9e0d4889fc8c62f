#pragma once

#include <Kokkos_Core.hpp>
#include <map>
#include <string>

/// Adds up the seconds of Kokkos's parallel_for kernels by label, for as long as it exists. It
/// waits for each kernel, which on a GPU adds a few microseconds to its time.
class KernelTimes {
 public:
  explicit KernelTimes(std::map<std::string, double>& seconds) {
    totals = &seconds;
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
        [](const char* name, std::uint32_t /*device*/, std::uint64_t* /*kernel*/) {
          Kokkos::fence();
          label = name;
          timer.reset();
        });
    Kokkos::Tools::Experimental::set_end_parallel_for_callback([](std::uint64_t /*kernel*/) {
      Kokkos::fence();
      (*totals)[label] += timer.seconds();
    });
  }
  KernelTimes(const KernelTimes&) = delete;
  KernelTimes& operator=(const KernelTimes&) = delete;
  ~KernelTimes() {
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
    Kokkos::Tools::Experimental::set_end_parallel_for_callback(nullptr);
  }

 private:
  // These are static because Kokkos takes plain function pointers as callbacks.
  static inline std::map<std::string, double>* totals = nullptr;
  static inline std::string label;
  static inline Kokkos::Timer timer;
};
