#pragma once

#include <shoal/region_finder.hpp>

#include "clever/expression_fitness.hpp"
#include "scan/cells.hpp"
#include "wild_values.hpp"

namespace shoal::detail {

/// Holds the objects that are shuffled: all of them, or an even sample of many. Every rank has it
/// whole.
struct ShuffledSample {
  /// All shards call it.
  ShuffledSample(const ExecutionSpace& exec, const ObjectTable& table, const WildValues& wild);

  std::vector<std::int64_t> objects;
  Attributes attributes;
  Vector<double> weights;
};

/// Gives each region of a search a p-value. CLEVER is too slow to repeat on many shuffles, so the
/// test compares the best window within the region with the best window anywhere in each shuffle.
/// By chance alone, then, any region stands out in at most 5% of runs, however strong the search
/// is.
void test_regions(const PreparedSearch& search, const ShuffledSample& sample,
                  const Context& context);

/// Fills in the regions and the sites of a result with hot spots. `sample` is null unless they are
/// to be tested by shuffling.
void take_hot_spots(const PreparedSearch& search, const Attributes& attributes,
                    const ShuffledSample* sample, const Context& context);

}  // namespace shoal::detail
