#include "alarm_threshold.hpp"

#include <bit>
#include <numeric>
#include <shoal/random.hpp>

namespace shoal::detail {
namespace {

constexpr float least_score = 0x1p-10F;
constexpr int bins_per_doubling = 1024;
constexpr int bin_count = 32 * bins_per_doubling;

}  // namespace

AlarmThreshold::AlarmThreshold(double rate)
    : rate_(rate), bins_(bin_count), limit_(bin_count - 1) {}

/// The bits of a float grow with its logarithm, nearly evenly.
int AlarmThreshold::bin_of(double score) {
  constexpr int bits_per_bin = (1 << 23) / bins_per_doubling;
  const auto bounded = static_cast<float>(std::clamp<double>(score, least_score, 1e30));
  const int steps = std::bit_cast<int>(bounded) - std::bit_cast<int>(least_score);
  return std::min(steps / bits_per_bin, bin_count - 1);
}

double AlarmThreshold::memory() const {
  constexpr double alarms = 20;  // this many fix the rate to within a quarter
  return std::max(alarms / rate_, 1000.0);
}

bool AlarmThreshold::is_alarm(double score) const {
  // Until an alarm is due, the threshold is only the highest score so far.
  constexpr double plainly_strange = 3;
  return bin_of(score) > limit_ && (seen_ * rate_ >= 1 || score > plainly_strange);
}

void AlarmThreshold::add(int bin, double weight) {
  bins_[bin] += weight;
  total_ += weight;
  if (bin > limit_) above_ += weight;
  const double most = rate_ * total_;
  while (above_ > most && limit_ + 1 < bin_count) above_ -= bins_[++limit_];
  while (limit_ > 0 && above_ + bins_[limit_] <= most) above_ += bins_[limit_--];
}

void AlarmThreshold::observe(double score) {
  // A burst of anomalies, or a new cluster, must not silence the alarms after it. So alarms count
  // only up to a few times the rate, and as if they were just above the threshold. Only a young
  // threshold, which may be far too low, takes all that are not far above it.
  constexpr double most_rate = 4;
  allowance_ = std::min(allowance_ + most_rate * rate_, most_rate);
  const int bin = bin_of(score);
  if (bin > limit_ && (seen_ > memory() / 4 || (score > 2 && bin > limit_ + bins_per_doubling))) {
    if (allowance_ < 1) return;
    --allowance_;
  }
  add(std::min(bin, limit_ + bins_per_doubling / 3), weight_);
  // A young model changes fast, so its scores are forgotten sooner. So are all scores once alarms
  // are long overdue.
  constexpr double long_overdue = 3;
  due_ = bin > limit_ ? 0 : due_ + rate_;
  weight_ *= 1 + 1 / std::min(++seen_ / 2 + 1, memory() / (due_ > long_overdue ? 10 : 1));
  if (weight_ < 0x1p20) return;
  for (double& weight : bins_) weight = weight > 1e-100 ? weight / weight_ : 0;
  total_ = std::accumulate(bins_.begin(), bins_.end(), 0.0);
  above_ = std::accumulate(bins_.begin() + limit_ + 1, bins_.end(), 0.0);
  weight_ = 1;
}

void AlarmThreshold::start_from(const StreamModel& micro, const Surroundings& surroundings) {
  // The highest scores are those of light micro-clusters, so each gets draws whatever its weight.
  constexpr double all_draws = 16'384;
  const double weight = std::accumulate(micro.weight.begin(), micro.weight.end(), 0.0);
  seen_ = std::min(static_cast<double>(micro.counts.points()), 2 * memory());
  const Random random(0);
  std::uint64_t counter = 0;
  std::vector<double> deviation(micro.dims);
  for (std::size_t i = 0; i < micro.size(); ++i) {
    for (int k = 0; k < micro.dims; ++k)
      deviation[k] = std::sqrt(micro.m2[i * micro.dims + k] / micro.weight[i]);
    const double share = micro.weight[i] / weight;
    const double draws = std::ceil(all_draws * (share + 1 / static_cast<double>(micro.size())) / 2);
    // A micro-cluster of few rows fits those better than it will fit new ones.
    const double unseen = 1 + 0.25 / (static_cast<double>(micro.count[i]) + 3);
    for (int draw = 0; draw < draws; ++draw, ++counter) {
      double squared = surroundings.base[i];
      for (int k = 0; k < micro.dims; ++k) {
        squared += surroundings.term(
            i, k, micro.centroid[i * micro.dims + k] + deviation[k] * random.normal(counter, k));
      }
      add(bin_of(std::sqrt(unseen * squared)), weight_ * seen_ / 3 * share / draws);
    }
  }
}

}  // namespace shoal::detail
