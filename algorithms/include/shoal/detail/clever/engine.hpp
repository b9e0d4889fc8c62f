#pragma once

#include <shoal/detail/clever/member_ledger.hpp>
#include <shoal/detail/clever/scoreboard.hpp>
#include <shoal/detail/clever/sum_ledger.hpp>

namespace shoal::detail::climb::inline SHOAL_ABI {

/// Scores all neighbours of an iteration together, incrementally, on the device.
template <class M, class F>
class Engine final : public Climber {
 public:
  Engine(const ExecutionSpace& exec, const Objects& objects, const M& metric, F& fitness,
         const CleverOptions& options)
      : exec_(exec),
        coordinates_(objects.coordinates),
        rows_(objects.shard.rows()),
        metric_(metric),
        ledger_(fitness, survey(exec, objects, metric, options)),
        tiling_(exec, coordinates_),
        board_(exec, objects, ownership_of(tiling_.tiles()), options, ledger_.width(),
               ledger_.max_batch()) {}

  [[nodiscard]] std::int64_t objects() const override { return rows_; }

  double start(const Rows& representatives) override {
    const Batch batch = board_.start(representatives);
    form_regions({}, true);
    score(batch);
    board_.choose(batch, ruled_out);
    return board_.outcome().value_or(Step{{}, ruled_out}).fitness;
  }

  std::optional<Step> improve(const Sample& sample, double fitness) override {
    for (Sample rest = sample; rest.count > 0;) {
      const Batch batch = board_.draw(rest);
      score(batch);
      board_.choose(batch, rest.first == sample.first ? std::optional(fitness) : std::nullopt);
      rest.first += batch.count;
      rest.count -= batch.count;
    }
    const std::optional<Step> step = board_.outcome();
    if (step) form_regions(board_.last_edit(), false);
    return step;
  }

  [[nodiscard]] Rows rows_with(Standing standing) const override {
    return board_.rows_with(standing);
  }

  [[nodiscard]] Scoreboard& board() { return board_; }

  void score(const Batch& batch) {
    ledger_.score(metric_, coordinates_, tiling_.tiles(), board_.current(), batch);
  }

  [[nodiscard]] std::vector<Region> regions() const {
    const Solution current = board_.current();
    const std::size_t width = ledger_.width();
    const auto rows = to_vector(exec_, Vector<std::int64_t>(current.rows, current.size));
    const auto rewards = to_vector(exec_, Vector<double>(current.rewards, current.size));
    const auto records =
        to_vector(exec_, Vector<std::int64_t>(current.records, current.size * width));
    std::vector<Region> regions;
    std::int64_t placed = 0;
    for (int r = 0; r < current.size; ++r) {
      const std::int64_t* const record = &records[r * width];
      placed += record[0];
      regions.push_back({rows[r], record[0], rewards[r], ledger_.describe(record)});
    }
    if (placed != objects()) throw DataError("the metric gave a distance that is not finite");
    return regions;
  }

 private:
  void form_regions(const Edit& edit, bool fresh) const {
    FormRegions<M>{metric_, coordinates_, tiling_.tiles(), board_.current(), edit, fresh}.launch(
        exec_);
  }

  ExecutionSpace exec_;
  Coordinates coordinates_;
  std::int64_t rows_;
  M metric_;
  std::conditional_t<SumFitness<F>, SumLedger<F>, MemberLedger<F>> ledger_;
  Tiling tiling_;
  Scoreboard board_;
};

}  // namespace shoal::detail::climb::inline SHOAL_ABI
