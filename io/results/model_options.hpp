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

}  // namespace shoal::io
