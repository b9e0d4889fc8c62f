#pragma once

namespace shoal::io {

/// Calls visit(name, option) for each option of a SavedModel, under its name in the result files.
void for_each_option(auto& model, auto visit) {
  visit("micro_clusters", model.stream_options.micro_clusters);
  visit("buffer", model.stream_options.buffer);
  visit("expanding_factor", model.stream_options.expanding_factor);
  visit("merging_factor", model.stream_options.merging_factor);
  visit("expire_after", model.stream_options.expire_after);
  visit("seed", model.stream_options.seed);
  visit("clusters", model.peaks_options.clusters);
  visit("min_density", model.peaks_options.min_density);
  visit("min_distance", model.peaks_options.min_distance);
  visit("cutoff", model.peaks_options.cutoff);
  visit("cutoff_quantile", model.peaks_options.cutoff_quantile);
  visit("resolution", model.peaks_options.resolution);
  visit("paper_rule", model.peaks_options.paper_rule);
}

/// The same for a SavedRegions.
void for_each_clever_option(auto& model, auto visit) {
  visit("metric", model.metric);
  visit("fitness", model.fitness);
  visit("threshold", model.reward.threshold);
  visit("nu", model.reward.nu);
  visit("beta", model.reward.beta);
  visit("initial_regions", model.options.initial_regions);
  visit("regions", model.options.regions);
  visit("samples", model.options.samples);
  visit("resample", model.options.resample);
  visit("neighbourhood", model.options.neighbourhood);
  visit("max_iterations", model.options.max_iterations);
  visit("insert", model.options.insert);
  visit("delete", model.options.remove);
  visit("replace", model.options.replace);
  visit("local", model.options.local);
  visit("restarts", model.options.restarts);
  visit("race", model.options.race);
  visit("seed", model.options.seed);
}

}  // namespace shoal::io
