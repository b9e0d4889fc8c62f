#include "parameters.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "options/duration.hpp"

namespace shoal::python {
namespace {

void for_each_parameter(PeaksOptions& peaks, auto visit) {
  visit("n_clusters", peaks.clusters);
  visit("resolution", peaks.resolution);
  visit("paper_rule", peaks.paper_rule);
  visit("min_density", peaks.min_density);
  visit("min_distance", peaks.min_distance);
  visit("cutoff", peaks.cutoff);
}

void for_each_duration(StreamClustererOptions& stream, auto visit) {
  visit("half_life", stream.half_life);
  visit("track_every", stream.track_every);
  visit("expire_after", stream.expire_after);
  visit("snapshot_every", stream.snapshot_every);
  visit("max_lateness", stream.max_lateness);
}

void for_each_parameter(StreamClustererOptions& stream, auto visit) {
  for_each_parameter(stream.live_peaks, visit);
  visit("metric", stream.metric);
  visit("normalize", stream.normalize);
  visit("micro_clusters", stream.micro_clusters);
  visit("buffer", stream.buffer);
  visit("expanding_factor", stream.expanding_factor);
  visit("merging_factor", stream.merging_factor);
  visit("alpha", stream.alpha);
  visit("level", stream.level);
  visit("alarm_rate", stream.alarm_rate);
  visit("skip_bad_rows", stream.skip_bad_rows);
  visit("random_state", stream.seed);
}

void for_each_parameter(RegionFinderOptions& finder, auto visit) {
  visit("fitness", finder.fitness);
  visit("reward", finder.expression);
  visit("metric", finder.metric);
  visit("normalize", finder.normalize);
  visit("direction", finder.direction);
  visit("class_name", finder.class_name);
  visit("threshold", finder.reward.threshold);
  visit("nu", finder.reward.nu);
  visit("beta", finder.reward.beta);
  visit("permutations", finder.permutations);
  visit("time_limit", finder.time_limit);
  visit("skip_bad_rows", finder.skip_bad_rows);
  CleverOptions& search = finder.search;
  visit("n_regions", search.regions);
  visit("min_size", search.min_size);
  visit("initial_regions", search.initial_regions);
  visit("samples", search.samples);
  visit("resample", search.resample);
  visit("neighbourhood", search.neighbourhood);
  visit("max_iterations", search.max_iterations);
  visit("insert", search.insert);
  visit("delete", search.remove);
  visit("replace", search.replace);
  visit("local", search.local);
  visit("restarts", search.restarts);
  visit("evolve", search.evolve);
  visit("race", search.race);
  visit("random_state", search.seed);
}

template <class T>
void convert(nb::handle given, T& option) {
  if (nb::try_cast(given, option)) return;
  if constexpr (std::integral<T>) {
    // A count may be written as 1e6.
    const bool is_whole =
        nb::isinstance<nb::float_>(given) && nb::cast<bool>(given.attr("is_integer")());
    if (is_whole && nb::try_cast(nb::int_(given), option)) return;
  }
  const char* const kind = std::same_as<T, bool>    ? "True or False"
                           : std::integral<T>       ? "a whole number within its range"
                           : std::floating_point<T> ? "a number"
                                                    : "a string";
  throw InvalidArgument(std::string(nb::repr(given).c_str()) + " is not " + kind);
}

template <NamedEnum Enum>
void convert(nb::handle given, Enum& option) {
  std::string name;
  convert(given, name);
  if constexpr (requires { can_be_chosen(option); }) {
    option = named<Enum>(name, can_be_chosen);
  } else {
    option = named<Enum>(name);
  }
}

template <class T>
void convert(nb::handle given, std::optional<T>& option) {
  convert(given, option.emplace());
}

/// Sets each option whose parameter is given.
struct Reader {
  const nb::dict& parameters;

  void operator()(const char* name, auto& option) const {
    if (!parameters.contains(name) || parameters[name].is_none()) return;
    try {
      convert(parameters[name], option);
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(std::string(name) + ": " + error.what());
    }
  }

  /// A duration is a number in the units of the times, or a text such as "90m".
  [[nodiscard]] std::optional<double> duration(const char* name, const TimeColumn& time) const {
    std::optional<double> length;
    if (!parameters.contains(name) || !nb::isinstance<nb::str>(parameters[name])) {
      (*this)(name, length);
      return length ? cli::value_of(cli::Duration{*length}, time.format) : length;
    }
    cli::Duration parsed;
    cli::parse_value(nb::cast<std::string>(parameters[name]), parsed);
    cli::check_unit(name, parsed, time);
    return cli::value_of(parsed, time.format);
  }
};

/// Sets the parameter of each option.
struct Writer {
  nb::dict& parameters;

  template <class T>
  void operator()(const char* name, const T& option) const {
    if constexpr (NamedEnum<T>) {
      parameters[name] = std::string(name_of(option));
    } else {
      parameters[name] = option;
    }
  }

  template <class T>
  void operator()(const char* name, const std::optional<T>& option) const {
    if (option) (*this)(name, *option);
  }
};

}  // namespace

StreamClustererOptions stream_options(const nb::dict& parameters, const TimeColumn& time) {
  const Reader read{parameters};
  StreamClustererOptions options;
  for_each_parameter(options, read);
  for_each_duration(options,
                    [&](const char* name, auto& option) { option = read.duration(name, time); });
  options.live_peaks.validate();
  return options;
}

PeaksOptions peaks_options(const nb::dict& parameters) {
  PeaksOptions options;
  for_each_parameter(options, Reader{parameters});
  return options;
}

WindowOptions window_options(const nb::dict& parameters, const TimeColumn& time) {
  const Reader read{parameters};
  WindowOptions options{read.duration("horizon", time)};
  if (nb::isinstance<nb::str>(parameters["at"])) {
    options.at = cli::parse_moment("at", nb::cast<std::string>(parameters["at"]), time);
  } else {
    read("at", options.at);
  }
  return options;
}

RegionFinderOptions region_options(const nb::dict& parameters) {
  RegionFinderOptions options;
  for_each_parameter(options, Reader{parameters});
  return options;
}

nb::dict parameters_of(StreamClustererOptions options, const TimeColumn& time) {
  nb::dict parameters;
  for_each_parameter(options, Writer{parameters});
  for_each_duration(options, [&](const char* name, std::optional<double> length) {
    if (length)
      parameters[name] =
          time.dates ? nb::object(nb::str("{}s").format(*length)) : nb::cast(*length);
  });
  return parameters;
}

nb::dict parameters_of(RegionFinderOptions options) {
  nb::dict parameters;
  for_each_parameter(options, Writer{parameters});
  return parameters;
}

}  // namespace shoal::python
