#pragma once

// These functions list the options of a result under the names that its files give them. Writers
// and readers use the same lists, so they cannot disagree.

#include <shoal/enum_names.hpp>
#include <shoal/errors.hpp>
#include <type_traits>

namespace shoal::io {

/// Calls visit(name, text) with the name of an enumerator. Unless `value` is const, it is then set
/// to the enumerator that `visit` has left in the text.
template <class Enum>
void visit_by_name(const char* name, Enum& value, auto visit) {
  std::string text(name_of(value));
  visit(name, text);
  if constexpr (!std::is_const_v<Enum>) {
    try {
      value = named<Enum>(text);
    } catch (const InvalidArgument& error) {
      throw DataError(std::string("the stored ") + name + ' ' + error.what());
    }
  }
}

/// Calls visit(name, option) for each of the StreamOptions, under its name in the result files.
void for_each_stream_option(auto& options, auto visit) {
  visit("micro_clusters", options.micro_clusters);
  visit("buffer", options.buffer);
  visit("expanding_factor", options.expanding_factor);
  visit("merging_factor", options.merging_factor);
  visit("expire_after", options.expire_after);
  visit("half_life", options.half_life);
  visit("seed", options.seed);
  if (!options.snapshots) return;
  visit("alpha", options.snapshots->alpha);
  visit("level", options.snapshots->level);
  visit("snapshot_every", options.snapshots->interval);
}

void for_each_peaks_option(auto& options, auto visit) {
  visit("clusters", options.clusters);
  visit("min_density", options.min_density);
  visit("min_distance", options.min_distance);
  visit("cutoff", options.cutoff);
  visit("cutoff_quantile", options.cutoff_quantile);
  visit("resolution", options.resolution);
  visit("paper_rule", options.paper_rule);
}

/// Visits the stream options and the peaks options of a StreamResult.
void for_each_option(auto& result, auto visit) {
  for_each_stream_option(result.stream_options, visit);
  for_each_peaks_option(result.peaks_options, visit);
}

/// Visits the options of a RegionResult.
void for_each_clever_option(auto& result, auto visit) {
  visit_by_name("metric", result.metric, visit);
  visit_by_name("fitness", result.fitness, visit);
  visit("threshold", result.reward.threshold);
  visit("nu", result.reward.nu);
  visit("beta", result.reward.beta);
  visit("initial_regions", result.options.initial_regions);
  visit("regions", result.options.regions);
  visit("samples", result.options.samples);
  visit("resample", result.options.resample);
  visit("neighbourhood", result.options.neighbourhood);
  visit("max_iterations", result.options.max_iterations);
  visit("insert", result.options.insert);
  visit("delete", result.options.remove);
  visit("replace", result.options.replace);
  visit("local", result.options.local);
  visit("restarts", result.options.restarts);
  visit("race", result.options.race);
  visit("seed", result.options.seed);
  visit("min_size", result.options.min_size);
  visit("permutations", result.permutations);
}

}  // namespace shoal::io
