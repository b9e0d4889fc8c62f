#pragma once

// These functions draw the representatives from which a run starts.

#include <shoal/detail/clever/search.hpp>
#include <shoal/random.hpp>

namespace shoal::detail::climb {

/// The random numbers with which a run chooses its start, in one round of drawing.
struct StartDraws {
  Random random;
  int run;
  int round = 0;

  /// The top bit keeps these counters apart from those of the run's iterations.
  [[nodiscard]] std::uint64_t operator()(std::int64_t draw) const {
    return random.bits(std::uint64_t{1} << 63U | std::uint64_t(run) << 32U | std::uint64_t(round),
                       draw);
  }
};

/// Draws `count` of the numbers below `end` by Floyd's method, and returns them in rising order.
[[nodiscard]] Rows draw_distinct(const StartDraws& draw, std::int64_t count, std::int64_t end);

/// Returns the first `count` rows in a random order of all rows, which is the same on every rank.
[[nodiscard]] Rows first_at_random(Rows rows, std::int64_t count, const StartDraws& draw);

/// Returns one of the two best parents less a few of its representatives, with a few of another
/// parent's and two of all `objects`. The parents are in order of falling fitness.
[[nodiscard]] Rows offspring_of(const std::vector<const Rows*>& parents, StartDraws draw,
                                std::int64_t objects, bool keeps_size);

}  // namespace shoal::detail::climb
