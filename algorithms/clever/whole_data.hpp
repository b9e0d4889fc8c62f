#pragma once

#include <shoal/detail/clever/fitness_data.hpp>

namespace shoal::detail {

/// Computes a fitness's sums for all objects as one region.
class WholeData {
 public:
  template <class F>
  WholeData(const F& fitness, const FitnessData& data, const std::vector<double>& bounds)
      : scales_(climb::scales_for(climb::weighted_bounds(bounds, data.weights), data.resolution)),
        record_(1 + scales_.size()),
        of_weight_(data.weights.are_given ? static_cast<int>(bounds.size()) : -1) {
    const int parts = static_cast<int>(std::min<std::int64_t>(divide_up(data.objects, 64), 2048));
    const auto scales = upload(data.exec, "shoal::clever::scales", scales_);
    const auto sums =
        zeros<Matrix<std::int64_t>>(data.exec, "shoal::clever::part_sums", parts, scales_.size());
    Kokkos::parallel_for("shoal::clever::sum_all", range(data.exec, parts),
                         SumParts<F>{fitness, data.objects, scales, sums, data.weights});
    const std::vector<std::int64_t> words = to_vector(data.exec, sums);
    record_[0] = data.objects;
    for (std::size_t i = 0; i < words.size(); ++i) record_[1 + i % scales_.size()] += words[i];
    data.ranks.sum(record_);
  }

  [[nodiscard]] Sums sums() const { return {record_.data(), scales_.data(), of_weight_}; }

  template <class F>
  struct SumParts {
    F fitness;
    std::int64_t objects;
    Vector<double> scales;
    Matrix<std::int64_t> sums;
    ObjectWeights weights;

    KOKKOS_FUNCTION void operator()(std::int64_t part) const {
      const std::int64_t share = divide_up(objects, sums.extent_int(0));
      for (std::int64_t i = part * share; i < Kokkos::min(objects, (part + 1) * share); ++i) {
        const Terms terms(&sums(part, 0), 1, scales.data(), weights[i]);
        fitness.statistics(i, terms);
        if (weights.are_given) terms.add(sums.extent_int(1) - 1, 1);
      }
    }
  };

 private:
  std::vector<double> scales_;
  std::vector<std::int64_t> record_;
  int of_weight_;
};

}  // namespace shoal::detail
