#pragma once

// This is the search of the paper's figure 1, with its restarts. It knows nothing of distances or
// rewards.

#include <shoal/clever_model.hpp>

namespace shoal::detail::climb {

using Rows = std::vector<std::int64_t>;

/// Says how a neighbour differs from the current solution. Both lists hold rows, in rising order.
struct Move {
  int removals = 0;
  int additions = 0;
  std::int64_t removed[CleverOptions::max_neighbourhood] = {};
  std::int64_t added[CleverOptions::max_neighbourhood] = {};
};

/// Names some of an iteration's neighbours, which follow from these numbers and the solution.
struct Sample {
  int run = 0;
  std::int64_t iteration = 0;
  std::int64_t first = 0;
  std::int64_t count = 0;
};

struct Step {
  Move move;
  double fitness = 0;
};

/// Says how an object stands to the current representatives.
enum class Standing : std::uint8_t { apart, coincident, representative };

/// Holds a current solution, and scores its neighbours.
class Climber {
 public:
  virtual ~Climber() = default;

  /// Returns the number of objects on all ranks.
  [[nodiscard]] virtual std::int64_t objects() const = 0;
  /// Makes these representatives the current solution, and returns its fitness. That of a solution
  /// with an empty region is minus infinity.
  virtual double start(const Rows& representatives) = 0;
  /// Moves to the best of these neighbours, the first of equals, if it is above `fitness`. It
  /// calls `gives_up`, if there is one, between batches, and stays where it is if that says so.
  virtual std::optional<Step> improve(const Sample& sample, double fitness,
                                      const std::function<bool()>& gives_up) = 0;
  /// Returns this rank's rows of that standing, in rising order. A representative at the same
  /// place as one with a lower row has no region, and counts only as coincident.
  [[nodiscard]] virtual Rows rows_with(Standing standing) const = 0;
};

/// Returns the ranks among which the objects are sharded, which is this one alone if the runs are
/// spread.
[[nodiscard]] HostCommunicator shards_of(const CleverRanks& ranks);

/// Returns the representatives after a move.
[[nodiscard]] Rows after(const Move& move, Rows representatives);

/// Returns a model without its regions. The climber is left at the best solution.
[[nodiscard]] CleverModel search(Climber& climber, const CleverOptions& options,
                                 const CleverControl& control);

}  // namespace shoal::detail::climb
