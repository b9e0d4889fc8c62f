#include "forest.hpp"

namespace shoal::detail {

void flatten(const ExecutionSpace& exec, const Forest& forest) {
  sweep(
      "shoal::peaks::flatten", exec, forest.count, KOKKOS_LAMBDA(int i) { forest.attach(i); });
}

void clear_list(const ExecutionSpace& exec, Tally* tally) {
  sweep(
      "shoal::peaks::clear_list", exec, 1, KOKKOS_LAMBDA(int) { tally->listed = 0; });
}

int list_centres(const ExecutionSpace& exec, const Forest& forest, Tally* tally) {
  clear_list(exec, tally);
  sweep(
      "shoal::peaks::list_centres", exec, forest.count, KOKKOS_LAMBDA(int i) {
        if (forest.is_centre(i)) forest.spare[tally->append()] = i;
      });
  return Tally::read(exec, tally).listed;
}

}  // namespace shoal::detail
