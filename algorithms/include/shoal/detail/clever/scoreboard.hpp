#pragma once

#include <memory>
#include <shoal/detail/clever/solution.hpp>

namespace shoal::detail::climb {

/// The panel of a Solution in which every object is a representative.
[[nodiscard]] Vector<double> panel_of(const ExecutionSpace& exec, const Coordinates& coordinates);

/// The part of an iteration that needs neither metric nor fitness: it draws the neighbours, and
/// keeps the best. On one rank only outcome() waits for the device.
class Scoreboard {
 public:
  /// Batches hold at most `max_batch` neighbours, with records of `width` words.
  Scoreboard(const ExecutionSpace& exec, const Objects& objects, const Ownership& ownership,
             const CleverOptions& options, int width, int max_batch);
  ~Scoreboard();

  [[nodiscard]] Solution current() const;

  /// Sets the current solution, and returns the fresh batch that gives it records.
  [[nodiscard]] Batch start(const Rows& representatives);
  /// As many of the sample's first neighbours as a batch holds, with their records zero.
  [[nodiscard]] Batch draw(const Sample& sample);
  /// Keeps the best of a scored batch if it is above `fitness`, or without that, if it is above
  /// what the batches since the last outcome have given.
  void choose(const Batch& batch, std::optional<double> fitness);
  /// Makes what was kept the current solution. Throws if the fitness broke its contract.
  std::optional<Step> outcome();
  /// What the last outcome did, with the marks that its additions now have.
  [[nodiscard]] const Edit& last_edit() const;

  [[nodiscard]] Rows rows_with(Standing wanted) const;
  /// Each object's index among the current representatives.
  [[nodiscard]] Vector<int> labels() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::detail::climb
