#include "merge_plan.hpp"

namespace shoal::detail {
namespace {

struct MergePlanner {
  ClusterHeader* header;
  int count;
  PartnerTable table;
  MergeQuota quota;
  std::int64_t now;
  MergePlan plan;
  MergePlan::Outcome* outcome;

  /// Two counts share one 64-bit sum, because each pass of the team costs a barrier. The second
  /// count is in units of this.
  static constexpr std::int64_t high_word = std::int64_t{1} << 32;

  KOKKOS_FUNCTION void operator()(const SoloTeam& team) const {
    const auto totals = team.sum<std::int64_t>(count, [&](int i) { return prepare(i); });
    const auto alive = static_cast<int>(totals % high_word);
    const auto priced = static_cast<int>(totals / high_word);
    if (alive > quota.cap && priced > 0) choose_cheapest(team, alive - quota.goal, priced);

    team.each(count, [&](int i) {
      if (plan.priority[i] > 0) SoloTeam::raise(plan.incoming[header[i].partner], plan.priority[i]);
    });
    team.each(count, [&](int i) { decide(i); });
    const std::int64_t staying = team.scan(
        count, [&](int i) { return stays(i) ? 1 + (plan.cost_key[i] == 0 ? high_word : 0) : 0; },
        [&](int i, std::int64_t before) {
          plan.slot[i] = stays(i) ? static_cast<int>(before % high_word) : -1;
        });
    const bool is_last = staying % high_word <= quota.cap;
    const std::int64_t stale = team.scan(
        count, [&](int i) { return stays(i) && next_partner(i, is_last) < 0 ? 1 : 0; },
        [&](int i, std::int64_t position) {
          if (!stays(i)) return;
          header[i].partner = next_partner(i, is_last);
          if (header[i].partner < 0) table.stale[position] = plan.slot[i];
        });

    // The real part sums the squared deviations, and the imaginary part the weights.
    const auto pooled = team.sum<Kokkos::complex<double>>(count, [&](int i) {
      return Kokkos::complex<double>(table.weight[i] > 0 ? header[i].squares : 0, table.weight[i]);
    });
    if (team.leads()) {
      const double variance = pooled.imag() > 0 ? pooled.real() / pooled.imag() : 0;
      *plan.pooled_variance = variance;
      post(outcome, {staying % high_word, stale, staying / high_word, variance});
    }
  }

  /// Resets the plan for a cluster, and chooses it if it is adjacent to its partner. Returns 1 if
  /// it has rows, plus `high_word` if it also has a partner with rows.
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t prepare(int i) const {
    plan.priority[i] = plan.incoming[i] = 0;
    plan.first_mover[i] = -count;
    plan.last_mover[i] = -1;
    plan.cost_key[i] = plan.rate_key[i] = no_key;
    const int partner = header[i].partner;
    if (table.weight[i] == 0) return 0;
    if (partner < 0 || table.weight[partner] == 0) return 1;
    plan.cost_key[i] = cost(i) > 0 ? Kokkos::max(order_key(cost(i)), 1) : 0;
    if (plan.cost_key[i] == 0) choose(i);
    return 1 + high_word;
  }

  [[nodiscard]] KOKKOS_FUNCTION double cost(int i) const {
    const int partner = header[i].partner;
    return merge_cost(table.squared_distance[i], table.weight[i], table.weight[partner],
                      table.margin[i], table.margin[partner]);
  }

  /// Chooses `merges` clusters to move. By Ward's cost alone, new structure would always be merged
  /// away, since old clusters outweigh a young one however far off it lies. So among the cheapest,
  /// those with the highest cost per row of age are spared.
  KOKKOS_FUNCTION void choose_cheapest(const SoloTeam& team, int merges, int priced) const {
    team.take_least(count, plan.cost_key, Kokkos::min(merges + quota.spared, priced),
                    [&](int i, int /*position*/) {
                      // The cap is added so that a lone row does not look like a fast cluster.
                      const auto age = static_cast<double>(now - header[i].created + quota.cap);
                      plan.rate_key[i] = plan.cost_key[i] == 0 ? 0 : order_key(cost(i) / age);
                    });
    team.take_least(count, plan.rate_key, Kokkos::min(merges, priced),
                    [&](int i, int /*position*/) { choose(i); });
  }

  /// Gives cluster i a priority, by which cheaper merges win a conflict. Among costs with the same
  /// binary exponent a hash decides, since an order by cost or index could let only one cluster of
  /// a long chain move in each round.
  KOKKOS_FUNCTION void choose(int i) const {
    constexpr int exponent_bits = 11;
    const int cheapness = (1 << exponent_bits) - (plan.cost_key[i] >> (key_bits - exponent_bits));
    constexpr std::uint32_t golden_ratio_multiplier = 2654435761U;  // Knuth's hash
    const std::uint32_t hash = static_cast<std::uint32_t>(i) * golden_ratio_multiplier;
    plan.priority[i] = cheapness * high_word + hash;
  }

  /// Lets cluster i move if its priority beats its partner's, and that of all that would move into
  /// it.
  KOKKOS_FUNCTION void decide(int i) const {
    const int partner = header[i].partner;
    const bool moves =
        plan.priority[i] > plan.incoming[i] && plan.priority[i] > plan.priority[partner];
    plan.into[i] = moves ? partner : -1;
    if (!moves) return;
    SoloTeam::raise(plan.first_mover[partner], -i);
    SoloTeam::raise(plan.last_mover[partner], i);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool stays(int i) const {
    return table.weight[i] > 0 && plan.into[i] < 0;
  }

  /// Returns the new index of the partner of a cluster that stays, or -1 if one must be searched
  /// for. If more rounds follow, every cluster that a merge touches searches again. After the last
  /// round, a cluster keeps whichever cluster holds its partner's rows, until the next full search.
  [[nodiscard]] KOKKOS_FUNCTION int next_partner(int i, bool is_last) const {
    const int partner = header[i].partner;
    if (partner < 0) return -1;
    if (!is_last) return plan.last_mover[i] >= 0 ? -1 : plan.slot[partner];
    const int holder = plan.into[partner] < 0 ? partner : plan.into[partner];
    return holder == i ? -1 : plan.slot[holder];
  }
};

}  // namespace

void plan_merges(const ExecutionSpace& exec, const ClusterStorage& storage,
                 const PartnerTable& table, MergeQuota quota, std::int64_t now,
                 const MergePlan& plan, MergePlan::Outcome* outcome) {
  run_solo("shoal::stream::plan_merges", exec,
           MergePlanner{storage.view().header, storage.count(), table, quota, now, plan, outcome});
}

}  // namespace shoal::detail
