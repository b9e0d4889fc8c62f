#include "valleys.hpp"

#include <utility>

#include "projection.hpp"

namespace shoal::detail {
namespace {

/// Steps through ever smaller balls around a contact. `limit` is the current squared radius, of
/// which only the part beyond `least` shrinks.
struct Balls {
  int number;
  double limit;
  double least;

  KOKKOS_FUNCTION void next() {
    ++number;
    limit = least + (limit - least) * rule::ball_shrinkage;
  }
};

/// Tests one pair of groups: first the whole of both, and then ever smaller balls around their
/// contact, within which even a curved border is straight.
class PairTest {
 public:
  /// `memory` has room for twice the task's points.
  KOKKOS_FUNCTION PairTest(const GroupTeam& team, const PeaksData& data, const GroupTask& task,
                           const int* members, GroupMember* memory)
      : team_(team),
        data_(data),
        sides_{{memory, task.first_count},
               {memory + task.first_count, task.count - task.first_count}},
        spare_{memory + task.count, memory + task.count + task.first_count},
        contact_{task.contact[0], task.contact[1]} {
    team.each(task.count, [&](int m) { memory[m].point = members[m]; });
    if (!are_neighbours(contact_[0], contact_[1])) find_closest_pair();
    team.centre_between(contact_[0], contact_[1]);
    team.each(task.count, [&](int m) {
      memory[m].squared = team.over_coordinates([&](int k) {
        const Pack<double> part = team.offset(members[m], k);
        return part * part;
      });
    });
    const auto sums = team.sum<TeamSums<2>>(task.count, [&](int m) {
      return TeamSums<2>{{data.points.weight[members[m]], data.near.inverse_dimension[members[m]]}};
    });
    rows_ = sums.at[0];
    dimension_ = Kokkos::clamp(task.count / sums.at[1], 1.0, double(data.points.rows.dims));
  }

  /// Returns the most evidence in this team's share of the balls. Ball 0 is the whole of both
  /// groups.
  [[nodiscard]] KOKKOS_FUNCTION double evidence(double copies, TeamShare share) {
    constexpr double least_in_whole = 1.5;
    const double least_in_ball = Kokkos::clamp(data_.points.count / 8.0, least_in_whole, 4.0);
    const double* const variance = data_.near.variance;
    Projection line(team_, data_, copies, (variance[contact_[0]] + variance[contact_[1]]) / 2,
                    dimension_);
    double most = 0;
    if (share.own == 0) {
      line.look_at(sides_);
      if (line.observations() < least_in_whole) return 0;
      most = rule::whole_weight * line.evidence(0);
      // The gap test is costly, and its sample is too small to improve on that much evidence.
      if (most < gap_sample / 2.0) most = Kokkos::max(most, gap_evidence());
    }
    // The balls around a wide gap shrink only as far as its two ends. Otherwise one step could drop
    // both groups.
    const double widest = farthest();
    const double ends = squared_distance(contact_[0], contact_[1]) / 4;
    for (Balls balls{0, widest, widest < 4 * ends ? ends : 0}; shrink(balls, share);) {
      line.look_at(sides_);
      if (line.observations() < least_in_ball) break;
      const double penalty = rule::ball_penalty * Kokkos::log(rows_ / line.rows());
      const double to_beat = most + penalty;
      if (const double found = line.evidence(to_beat); found > to_beat) most = found - penalty;
    }
    return most * Kokkos::pow(Kokkos::min(dimension_, 2.0) / 2, double{rule::chance_by_dimension});
  }

 private:
  /// The test for a gap compares all pairs of at most so many points from each side.
  static constexpr int gap_sample = 128;

  [[nodiscard]] KOKKOS_FUNCTION double squared_distance(int i, int j) const {
    return data_.points.squared_distance(SingleLane{}, i, j);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool are_neighbours(int i, int j) const {
    bool found = false;
    for (int rank = 0; rank < data_.near.size; ++rank) {
      found = found || data_.near.neighbour(i, rank) == j || data_.near.neighbour(j, rank) == i;
    }
    return found;
  }

  /// Moves each end of the contact in turn to the point of its side that is nearest to the other.
  KOKKOS_FUNCTION void find_closest_pair() {
    for (int step = 0; step < 4; ++step) {
      const GroupSide side = sides_[step % 2];
      const int other = contact_[1 - step % 2];
      const int nearest = team_.best(
          side.count, [&](int m) { return -squared_distance(side.members[m].point, other); });
      contact_[step % 2] = side.members[nearest].point;
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION double farthest() const {
    const auto of = [&](const GroupSide& side) {
      return team_.max<double>(side.count, [&](int m) { return side.members[m].squared; });
    };
    return Kokkos::max(of(sides_[0]), of(sides_[1]));
  }

  /// Moves on to the next of this team's balls that excludes a further point. Returns false if
  /// there is none, or if a side is left empty.
  KOKKOS_FUNCTION bool shrink(Balls& balls, TeamShare share) {
    const double occupied = farthest();
    if (occupied <= (1 + 1e-9) * balls.least + 1e-300) return false;
    while (balls.limit >= occupied || balls.number % share.teams != share.own) balls.next();
    const double limit = balls.limit;
    for (int s = 0; s < 2; ++s) {
      GroupMember* const from = sides_[s].members;
      GroupMember* const to = spare_[s];
      const std::int64_t kept = team_.scan(
          sides_[s].count, [&](int m) { return from[m].squared <= limit ? 1 : 0; },
          [&](int m, std::int64_t place) {
            if (from[m].squared <= limit) to[place] = from[m];
          });
      sides_[s] = {to, static_cast<int>(kept)};
      spare_[s] = from;
    }
    return sides_[0].count > 0 && sides_[1].count > 0;
  }

  /// Returns the empty space that is normal around a point: the width of its own rows, plus the
  /// spacing of its neighbours. On a regular curve, the nearest two show that spacing best.
  [[nodiscard]] KOKKOS_FUNCTION double own_space(int i) const {
    constexpr double ball_deviations = 1.2;
    constexpr double second_gaps = 1.8;
    const Neighbourhoods& near = data_.near;
    const double second = Kokkos::sqrt(near.squared_gap(i, Kokkos::min(near.size - 1, 1)));
    return Kokkos::sqrt(12.0) * data_.points.radius[i] +
           Kokkos::min(ball_deviations * Kokkos::sqrt(near.variance[i]), second_gaps * second);
  }

  /// Returns the evidence of an empty gap of any shape. With no valley, the gap would hold as many
  /// points as does a layer of the same thickness on either side.
  [[nodiscard]] KOKKOS_FUNCTION double gap_evidence() const {
    double gap = Kokkos::sqrt(squared_distance(contact_[0], contact_[1]));
    if (gap <= Kokkos::min(own_space(contact_[0]), own_space(contact_[1]))) return 0;
    const int counts[2] = {Kokkos::min(sides_[0].count, int{gap_sample}),
                           Kokkos::min(sides_[1].count, int{gap_sample})};
    const auto sampled = [&](int s, int n) -> GroupMember& {
      return sides_[s].members[std::int64_t{n} * sides_[s].count / counts[s]];
    };
    for (int s = 0; s < 2; ++s) {
      const auto minus_least = team_.max<double>(counts[s], [&](int m) {
        GroupMember& at = sampled(s, m);
        double least = infinity<double>;
        for (int n = 0; n < counts[1 - s]; ++n) {
          least = Kokkos::min(least, squared_distance(at.point, sampled(1 - s, n).point));
        }
        at.position = Kokkos::sqrt(least);
        return -at.position;
      });
      gap = Kokkos::min(gap, -minus_least);
    }
    double product = 1;
    for (int s = 0; s < 2; ++s) {
      product *= team_.sum<double>(counts[s], [&](int m) {
        const GroupMember& at = sampled(s, m);
        return at.position < 2 * gap - own_space(at.point) ? 1 : 0;
      });
    }
    return lower_rate_evidence(2 * Kokkos::sqrt(product), 2, 0, 1);
  }

  const GroupTeam& team_;
  const PeaksData& data_;
  GroupSide sides_[2];
  GroupMember* spare_[2];
  int contact_[2];
  double rows_;
  double dimension_;
};

struct TestPairs {
  PeaksData data;
  double copies;
  GroupMember* members;
  double* evidence;

  KOKKOS_FUNCTION void operator()(const GroupTeam& team, const GroupTask& task,
                                  const int* points) const {
    const std::int64_t first =
        std::int64_t{task.first} * task.share.teams + std::int64_t{task.count} * task.share.own;
    PairTest test(team, data, task, points, members + 2 * first);
    const double found = test.evidence(copies, task.share);
    if (team.leads()) evidence[task.number] = found;
  }
};

}  // namespace

void ValleyTest::add(const Group& first, const Group& second, int from, int to) {
  const auto is_stray = [&](const Group& group) {
    double rows = 0;
    for (const int i : group) rows += sample_.weights[i];
    return rows < sample_.least_rows;
  };
  results_.push_back(0);
  if (is_stray(first) || is_stray(second)) return;
  places_.push_back(results_.size() - 1);
  launcher_.add(first, second, from, to);
  if (launcher_.is_full()) launch();
}

std::vector<double> ValleyTest::results() {
  launch();
  return std::exchange(results_, {});
}

/// Runs the queued tests. Most rounds have few pairs, so each pair's balls are shared among teams
/// that would otherwise be idle.
void ValleyTest::launch() {
  constexpr std::int64_t most_teams_per_pair = 16;
  if (places_.empty()) return;
  const ExecutionSpace& exec = launcher_.exec();
  const std::int64_t at_once = exec.concurrency() / Traits::solo_team;
  const std::int64_t room = std::max(8 * std::int64_t{data_.points.count}, std::int64_t{1} << 16);
  const auto teams = static_cast<int>(std::clamp<std::int64_t>(
      std::min<std::int64_t>(at_once / std::ssize(places_), room / launcher_.points()), 1,
      most_teams_per_pair));
  const std::size_t count = places_.size() * teams;
  const TestPairs body{data_, sample_.copies,
                       members_.at_least(exec, 2 * launcher_.points() * teams),
                       evidence_.at_least(exec, count)};
  const std::vector<double> found =
      launcher_.run("shoal::peaks::test_valleys", body, body.evidence, count, teams);
  for (std::size_t t = 0; t < count; ++t) {
    double& result = results_[places_[t / teams]];
    result = std::max(result, found[t] / sample_.chance);
  }
  places_.clear();
}

}  // namespace shoal::detail
