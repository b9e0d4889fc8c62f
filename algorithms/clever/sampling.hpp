#pragma once

#include <shoal/detail/clever/solution.hpp>

namespace shoal::detail::climb {

/// Draws neighbours. A neighbour depends only on the seed, its numbers in the Sample and the
/// current solution. It does not depend on the batch, or on how the objects are sharded.
class Sampler {
 public:
  Sampler(const ExecutionSpace& exec, const Objects& objects, const CleverOptions& options,
          int max_batch);

  /// Fills a batch with the sample's first neighbours, and makes their records zero.
  void draw(const Sample& sample, const Solution& current, const Ownership& ownership,
            const Batch& batch) const;

 private:
  ExecutionSpace exec_;
  Objects objects_;
  CleverOptions options_;
  /// For each operator of each neighbour, hits_ has the step at which its walk found an object, and
  /// finds_ has that object's region and coordinates.
  Vector<std::int64_t> hits_;
  Matrix<double> finds_;
};

}  // namespace shoal::detail::climb
