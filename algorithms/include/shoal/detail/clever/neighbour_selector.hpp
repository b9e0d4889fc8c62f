#pragma once

// The selector draws the neighbours of each iteration, keeps the best of them, and owns the current
// solution. It needs neither the metric nor the fitness, so it is compiled only once.

#include <memory>
#include <shoal/detail/clever/solution.hpp>

namespace shoal::detail::climb {

/// Returns the panel of a Solution in which every one of these points is a representative.
[[nodiscard]] Vector<double> panel_of(const ExecutionSpace& exec, const Coordinates& coordinates);

/// An iteration calls draw() and, once the batch is scored, choose() for each batch, and then
/// outcome(). On a single rank, only the last of these waits for the device.
class NeighbourSelector {
 public:
  /// Batches hold at most `max_batch` neighbours, with records of `width` words.
  NeighbourSelector(const ExecutionSpace& exec, const Objects& objects, const Ownership& ownership,
                    const CleverOptions& options, int width, int max_batch);
  ~NeighbourSelector();

  [[nodiscard]] Solution current() const;

  /// Sets the current solution, and returns the fresh batch whose scoring gives it its records.
  [[nodiscard]] Batch start(const Rows& representatives);
  /// Draws as many of the sample's first neighbours as a batch holds, with their records zero.
  [[nodiscard]] Batch draw(const Sample& sample);
  /// Keeps the best neighbour of a scored batch if it beats `fitness`. An iteration's later batches
  /// pass no fitness, and must beat the best so far.
  void choose(const Batch& batch, std::optional<double> fitness);
  /// Makes the neighbour that was kept, if any, the current solution, and returns the step to it.
  /// Throws if the fitness broke its contract.
  std::optional<Step> outcome();
  /// Returns the edit that outcome() last applied, with the marks that its additions now have.
  [[nodiscard]] const Edit& last_edit() const;

  [[nodiscard]] Rows rows_with(Standing wanted) const;
  /// Returns, for each object, the index of its nearest among the current representatives.
  [[nodiscard]] Vector<int> labels() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::detail::climb
