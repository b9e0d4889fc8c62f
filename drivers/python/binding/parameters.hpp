#pragma once

// An estimator's parameters as the library's options, and back. None stands for the default.

#include <nanobind/nanobind.h>

#include <shoal/region_options.hpp>
#include <shoal/stream_result.hpp>
#include <shoal/stream_setup.hpp>

namespace shoal::python {

namespace nb = nanobind;

[[nodiscard]] StreamClustererOptions stream_options(const nb::dict& parameters,
                                                    const TimeColumn& time);
[[nodiscard]] PeaksOptions peaks_options(const nb::dict& parameters);
[[nodiscard]] WindowOptions window_options(const nb::dict& parameters, const TimeColumn& time);
[[nodiscard]] RegionFinderOptions region_options(const nb::dict& parameters);

[[nodiscard]] nb::dict parameters_of(StreamClustererOptions options, const TimeColumn& time);
[[nodiscard]] nb::dict parameters_of(RegionFinderOptions options);

}  // namespace shoal::python
