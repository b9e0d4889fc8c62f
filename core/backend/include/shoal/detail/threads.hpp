#pragma once

// Kokkos's OpenMP back end divides the work of a team kernel or a reduction among the threads that
// it asks for, and loses the share of any that OpenMP does not grant. So every kernel is launched
// under a ThreadGrant, which asks only for threads that are certain.

#include <optional>
#include <shoal/views.hpp>

namespace shoal::detail {

/// Gives an instance whose kernels get all their threads, for as long as it lives. Its work is in
/// order with that on `exec`. On other back ends than OpenMP it is `exec` itself.
///
/// A function that makes a policy takes this in place of an ExecutionSpace. The temporary then
/// lasts to the end of the caller's statement, which must be the one that launches the kernel.
class ThreadGrant {
 public:
  /// Throws InvalidArgument within nested parallel regions, where Kokkos would abort.
  ThreadGrant(const ExecutionSpace& exec);  // NOLINT(google-explicit-constructor)
  ThreadGrant(const ThreadGrant&) = delete;
  ThreadGrant& operator=(const ThreadGrant&) = delete;
  ~ThreadGrant();

  [[nodiscard]] const ExecutionSpace& space() const { return smaller_ ? *smaller_ : exec_; }

 private:
  const ExecutionSpace& exec_;
  std::optional<ExecutionSpace> smaller_;
  /// These are the caller's settings of OpenMP, where they had to change.
  [[maybe_unused]] bool was_dynamic_ = false;
  [[maybe_unused]] std::optional<int> active_levels_;
};

/// Returns the instance for light work on one chunk of rows, in order with the work on `exec`. On a
/// CPU that is this thread alone, since the other cores are busy parsing.
[[nodiscard]] ExecutionSpace for_light_work(const ExecutionSpace& exec);

}  // namespace shoal::detail
