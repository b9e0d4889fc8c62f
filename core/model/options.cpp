#include <cmath>
#include <shoal/errors.hpp>
#include <shoal/generate_options.hpp>
#include <shoal/labels.hpp>
#include <shoal/limits.hpp>
#include <shoal/macro_clusters.hpp>
#include <shoal/stream_model.hpp>

namespace shoal {
namespace {

void require(bool holds, const char* message) {
  if (!holds) throw InvalidArgument(message);
}

bool is_positive(double value) { return std::isfinite(value) && value > 0; }
bool is_not_negative(double value) { return std::isfinite(value) && value >= 0; }

}  // namespace

void StreamOptions::validate() const {
  require(micro_clusters >= 1 && micro_clusters <= 1'000'000,
          "the number of micro-clusters must be from 1 to 1,000,000");
  require(buffer >= 1 && buffer <= max_buffer, "the buffer must hold from 1 to 2,097,152 rows");
  require(is_positive(expanding_factor) && expanding_factor <= 100,
          "the expanding factor must be above 0 and at most 100");
  require(is_not_negative(merging_factor) && merging_factor <= 100,
          "the merging factor must be from 0 to 100");
  require(is_positive(expire_after.value_or(1)), "the expiry time must be above 0");
  require(is_positive(half_life.value_or(1)), "--half-life must be above 0");
  if (!snapshots) return;
  require(snapshots->alpha >= 2 && snapshots->level >= 1 &&
              std::pow(snapshots->alpha, snapshots->level) <= 4096,
          "the pyramid needs alpha >= 2, level >= 1 and alpha^level <= 4096");
  require(is_positive(snapshots->interval.value_or(1)), "the snapshot interval must be above 0");
}

void PeaksOptions::validate() const {
  require(clusters.value_or(1) >= 1, "the number of clusters must be at least 1");
  require(!clusters || !(min_density || min_distance),
          "give the number of clusters or thresholds for the centres, not both");
  require(is_positive(resolution), "the resolution must be above 0");
  require(resolution == 1 || !(clusters || min_density || min_distance),
          "the resolution has no effect beside a number of clusters or thresholds");
  require(!paper_rule || clusters || min_density || min_distance,
          "the paper's rule needs a number of clusters or thresholds");
  require(is_not_negative(min_density.value_or(0)), "the least density must not be negative");
  require(is_not_negative(min_distance.value_or(0)), "the least distance must not be negative");
  require(is_positive(cutoff.value_or(1)), "the cutoff distance must be above 0");
  require(cutoff_quantile > 0 && cutoff_quantile <= 1,
          "the cutoff quantile must be above 0 and at most 1");
}

void AssignOptions::validate() const {
  require(!alarm_rate || (*alarm_rate > 0 && *alarm_rate < 1),
          "--alarm-rate is a share, above 0 and below 1, such as 0.001");
}

int GenerateOptions::cluster_count() const {
  if (kind == DataKind::shapes) return clusters.value_or(7);
  return clusters.value_or(kind == DataKind::ovals ? 10 : 20);
}

void GenerateOptions::validate(int dims) const {
  require(dims >= 1, "the number of dimensions must be at least 1");
  require(dims == 2 || kind == DataKind::gaussians || kind == DataKind::drift,
          "shapes and ovals have 2 dimensions");
  require(cluster_count() >= 1, "the number of clusters must be at least 1");
  require(is_not_negative(sigma) && sigma <= 1e6, "sigma must be from 0 to 1,000,000");
  require(absorption >= 0 && absorption <= 1, "the absorption rate must be from 0 to 1");
  require(noise >= 0 && noise <= 1, "the share of noise must be from 0 to 1");
}

}  // namespace shoal
