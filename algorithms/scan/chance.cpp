#include "chance.hpp"

#include <algorithm>
#include <cmath>
#include <shoal/clever_model.hpp>

namespace shoal::detail {

Chance::Chance(Shuffles shuffles, int group, std::optional<int> fixed, Context context)
    : shuffles_(std::move(shuffles)), group_(group), fixed_(fixed), context_(std::move(context)) {}

void Chance::extend(int count) {
  const HostCommunicator& ranks = context_.ranks;
  while (shuffles() < count && !ranks.max_of(context_.is_interrupted())) {
    const int first = shuffles() + ranks.rank() * group_;
    const std::vector<double> own =
        first < count ? shuffles_(first, std::min(group_, count - first)) : std::vector<double>();
    std::ranges::copy(ranks.joined(own), std::back_inserter(statistics_));
  }
}

void Chance::settle(double statistic) {
  if (fixed_) return extend(*fixed_);
  constexpr double level = Region::significance_level;
  extend(39);
  if (p_value(statistic) > 5 * level) return;
  extend(199);
  if (p_value(statistic) > level / 3 && p_value(statistic) < 2 * level) extend(999);
}

double Chance::p_value(double statistic) const {
  // A shuffle that is as good but for rounding counts as one that is as good.
  const double least = statistic - 1e-9 * std::abs(statistic);
  const auto as_good =
      std::ranges::count_if(statistics_, [&](double other) { return !(other < least); });
  return static_cast<double>(1 + as_good) / (1 + shuffles());
}

}  // namespace shoal::detail
