#include "chance.hpp"

#include <algorithm>
#include <cmath>
#include <shoal/clever_model.hpp>
#include <shoal/text.hpp>

namespace shoal::detail {

Chance::Chance(Shuffles shuffles, int group, std::optional<int> fixed, Context context,
               std::function<bool()> must_stop)
    : shuffles_(std::move(shuffles)),
      group_(group),
      fixed_(fixed),
      context_(std::move(context)),
      must_stop_(std::move(must_stop)) {
  if (fixed.value_or(0) > 0 && 1.0 / (1 + *fixed) > Region::significance_level) {
    context_.diagnostics.warn("with under 19 --permutations, no p-value can be as low as 0.05");
  }
}

double Chance::level() const {
  return std::max(Region::significance_level, shuffles() > 0 ? 1.0 / (1 + shuffles()) : 0);
}

void Chance::extend(int count) {
  const HostCommunicator& ranks = context_.ranks;
  while (shuffles() < count && !has_stopped_) {
    has_stopped_ = ranks.max_of(must_stop_());
    if (has_stopped_) {
      return context_.diagnostics.warn("the test of significance was cut short after " +
                                       counted(shuffles(), "shuffle") +
                                       "; --resume makes it again");
    }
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
