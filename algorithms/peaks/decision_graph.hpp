#pragma once

// The first stage of density peaks. It finds each point's density, and its distance to the nearest
// denser point; together these are the decision graph.

#include "peaks_data.hpp"

namespace shoal::detail {

/// Fills the decision graph, and lists each point's nearest neighbours on the way.
void fill_decision_graph(const ExecutionSpace& exec, const PeaksData& data);

/// Lists each point's nearest neighbours, and computes no densities.
void list_neighbours(const ExecutionSpace& exec, const WeightedPoints& points,
                     const Neighbourhoods& near);

}  // namespace shoal::detail
