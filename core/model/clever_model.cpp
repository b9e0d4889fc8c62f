#include <cmath>
#include <shoal/clever_model.hpp>
#include <shoal/errors.hpp>
#include <string>

namespace shoal {
namespace {

void require_within(const char* name, std::int64_t value, std::int64_t low, std::int64_t high) {
  if (value >= low && value <= high) return;
  throw InvalidArgument(std::string(name) + " must be from " + std::to_string(low) + " to " +
                        std::to_string(high) + ", not " + std::to_string(value));
}

bool is_share(double value) { return value >= 0 && value <= 1; }

}  // namespace

void CleverOptions::validate() const {
  constexpr int most = 1'000'000'000;
  require_within("initial-regions", initial_regions, 1, most);
  require_within("regions", regions.value_or(1), 1, most);
  require_within("samples", samples, 1, 1'000'000);
  require_within("resample", resample, 0, 1'000'000);
  require_within("neighbourhood", most_operators(), 1, max_neighbourhood);
  require_within("max-iterations", max_iterations, 0, most);
  require_within("restarts", run_count(), 1, 1'000'000);
  require_within("min-size", min_size.value_or(1), 1, most);
  if (race && evolve) throw InvalidArgument("choose either --race or --evolve");
  if (!is_share(insert) || !is_share(remove) || !is_share(replace) || !is_share(local_share())) {
    throw InvalidArgument("the probability of an operator must be from 0 to 1");
  }
  if (insert + remove + replace == 0) {
    throw InvalidArgument("insert, delete and replace cannot all have the probability 0");
  }
}

std::int64_t CleverModel::iterations() const {
  std::int64_t total = 0;
  for (const CleverRun& run : runs) total += run.iterations();
  return total;
}

std::int64_t CleverModel::neighbours() const {
  std::int64_t total = 0;
  for (const CleverRun& run : runs) total += run.neighbours;
  return total;
}

void RewardOptions::validate() const {
  if (!std::isfinite(threshold.value_or(0))) throw InvalidArgument("threshold must be finite");
  if (nu && !(*nu > 0 && *nu <= 16)) throw InvalidArgument("nu must be above 0 and at most 16");
  if (beta && !(*beta >= 0 && *beta <= 16)) throw InvalidArgument("beta must be from 0 to 16");
}

}  // namespace shoal
