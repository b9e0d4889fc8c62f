#include "strangest.hpp"

#include <shoal/detail/reorder.hpp>

#include "surroundings.hpp"

namespace shoal::detail {
namespace {

/// Returns up to three columns. Each adds at least a tenth as much to the score as the first.
std::vector<StrangeRows::Cause> causes_of(const Surroundings& around, const StreamModel& micro,
                                          const Scaling& scaling, std::size_t i) {
  constexpr std::size_t most = 3;
  const auto centroid = std::span(micro.centroid).subspan(i * micro.dims, micro.dims);
  std::vector<double> terms(scaling.columns());
  for (int k = 0; k < micro.dims; ++k) {
    // A longitude has a second coordinate, which follows the last column.
    terms[k < scaling.columns() ? k : scaling.sphere->longitude] += around.term(i, k, centroid[k]);
  }
  const std::vector<double> values = scaling.to_input(centroid);
  const std::vector<double> usual =
      scaling.to_input(std::span(around.centre).subspan(i * micro.dims, micro.dims));
  const std::vector<std::size_t> order = order_of(terms);
  std::vector<StrangeRows::Cause> causes;
  for (auto k = order.rbegin(); k != order.rend() && causes.size() < most; ++k) {
    if (terms[*k] > terms[order.back()] / 10)
      causes.push_back({static_cast<int>(*k), values[*k], usual[*k]});
  }
  return causes;
}

}  // namespace

std::vector<StrangeRows> strangest_rows(const ExecutionSpace& exec, const StreamModel& micro,
                                        const Scaling& scaling) {
  constexpr std::size_t most = 20;
  const Surroundings around = surroundings_of(exec, micro);
  std::vector<double> scores;
  for (std::size_t i = 0; i < micro.size(); ++i) scores.push_back(around.score_of(micro, i));
  const std::vector<std::size_t> order = order_of(scores);
  std::vector<StrangeRows> strangest;
  for (auto i = order.rbegin(); i != order.rend() && strangest.size() < most; ++i) {
    // Rows that have faded would seem strange only for their age.
    if (!micro.mean_weight && micro.weight[*i] < static_cast<double>(micro.count[*i]) / 4) continue;
    strangest.push_back({static_cast<int>(*i), scores[*i], causes_of(around, micro, scaling, *i)});
  }
  return strangest;
}

}  // namespace shoal::detail
