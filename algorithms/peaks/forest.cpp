#include "forest.hpp"

namespace shoal::detail {

void flatten(const ExecutionSpace& exec, const Forest& forest) {
  for_each_light_step(
      "shoal::peaks::flatten", exec, forest.count, KOKKOS_LAMBDA(int i) { forest.attach(i); });
}

void clear_list(const ExecutionSpace& exec, Counters* counters) {
  for_each_light_step(
      "shoal::peaks::clear_list", exec, 1, KOKKOS_LAMBDA(int) { counters->listed = 0; });
}

int list_centres(const ExecutionSpace& exec, const Forest& forest, Counters* counters) {
  clear_list(exec, counters);
  for_each_light_step(
      "shoal::peaks::list_centres", exec, forest.count, KOKKOS_LAMBDA(int i) {
        if (forest.is_centre(i)) forest.spare[counters->append()] = i;
      });
  return Counters::read(exec, counters).listed;
}

}  // namespace shoal::detail
