#pragma once

#include "landscape.hpp"

namespace shoal::detail {

/// Fills the decision graph, and lists each point's nearest neighbours on the way.
void fill_decision_graph(const ExecutionSpace& exec, const Landscape& land);

/// Only lists the neighbours.
void list_neighbours(const ExecutionSpace& exec, const WeightedPoints& points,
                     const Neighbourhoods& near);

}  // namespace shoal::detail
