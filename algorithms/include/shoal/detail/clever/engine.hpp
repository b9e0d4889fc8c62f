#pragma once

// The engine is the device side of CLEVER's hill climbing. A *solution* is a set of
// representatives, and a *region* is the objects that are nearest to one of them. A *neighbour* is
// a solution that differs from the current one by a few representatives.
//
// In each iteration, the NeighbourSelector draws neighbours in batches, a scorer computes their
// fitness from the objects that change region, and the selector keeps the best. FormRegions then
// updates each object's two nearest representatives.

#include <shoal/detail/clever/member_scorer.hpp>
#include <shoal/detail/clever/neighbour_selector.hpp>
#include <shoal/detail/clever/sum_scorer.hpp>

namespace shoal::detail::climb::inline SHOAL_ABI {

/// Implements Climber for a metric M and a fitness F. It scores many neighbours at once, each by
/// how it differs from the current solution.
template <class M, class F>
class Engine final : public Climber {
 public:
  Engine(const ExecutionSpace& exec, const Objects& objects, const M& metric, F& fitness,
         const CleverOptions& options, const ObjectWeights& weights = {})
      : exec_(exec),
        coordinates_(objects.coordinates),
        rows_(objects.shard.rows()),
        metric_(metric),
        scorer_(fitness, fitness_data_of(exec, objects, metric, options, weights)),
        tiling_(exec, coordinates_),
        selector_(exec, objects, ownership_of(tiling_.tiles()), options, scorer_.width(),
                  scorer_.max_batch()) {}

  [[nodiscard]] std::int64_t objects() const override { return rows_; }

  double start(const Rows& representatives) override {
    const Batch batch = selector_.start(representatives);
    form_regions({}, true);
    score(batch);
    selector_.choose(batch, ruled_out);
    return selector_.outcome().value_or(Step{{}, ruled_out}).fitness;
  }

  std::optional<Step> improve(const Sample& sample, double fitness,
                              const std::function<bool()>& gives_up) override {
    // A GPU is kept at most this many batches behind the host, so that giving up takes effect soon.
    constexpr int most_queued = 16;
    std::int64_t batches = 0;
    for (Sample rest = sample; rest.count > 0; ++batches) {
      if (batches % most_queued == most_queued - 1) exec_.fence("shoal::clever::improve");
      if (batches > 0 && gives_up && gives_up()) return std::nullopt;
      const Batch batch = selector_.draw(rest);
      score(batch);
      selector_.choose(batch, rest.first == sample.first ? std::optional(fitness) : std::nullopt);
      rest.first += batch.count;
      rest.count -= batch.count;
    }
    const std::optional<Step> step = selector_.outcome();
    if (step) form_regions(selector_.last_edit(), false);
    return step;
  }

  [[nodiscard]] Rows rows_with(Standing standing) const override {
    return selector_.rows_with(standing);
  }

  [[nodiscard]] NeighbourSelector& selector() { return selector_; }

  void score(const Batch& batch) {
    scorer_.score(metric_, coordinates_, tiling_.tiles(), selector_.current(), batch);
  }

  [[nodiscard]] std::vector<Region> regions() const {
    const Solution current = selector_.current();
    const std::size_t width = scorer_.width();
    const auto rows = to_vector(exec_, Vector<std::int64_t>(current.rows, current.size));
    const auto rewards = to_vector(exec_, Vector<double>(current.rewards, current.size));
    const auto records =
        to_vector(exec_, Vector<std::int64_t>(current.records, current.size * width));
    std::vector<Region> regions;
    std::int64_t placed = 0;
    for (int r = 0; r < current.size; ++r) {
      const std::int64_t* const record = &records[r * width];
      placed += record[0];
      regions.push_back(
          {rows[r], record[0], rewards[r], scorer_.describe(record), scorer_.weight_of(record)});
    }
    if (placed != objects()) throw DataError("the metric gave a distance that is not finite");
    return regions;
  }

 private:
  void form_regions(const Edit& edit, bool fresh) const {
    FormRegions<M>{metric_, coordinates_, tiling_.tiles(), selector_.current(), edit, fresh}.launch(
        exec_);
  }

  ExecutionSpace exec_;
  Coordinates coordinates_;
  std::int64_t rows_;
  M metric_;
  std::conditional_t<SumFitness<F>, SumScorer<F>, MemberScorer<F>> scorer_;
  Tiling tiling_;
  NeighbourSelector selector_;
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
