#pragma once

#include <shoal/detail/traits.hpp>

namespace shoal::detail::inline SHOAL_ABI {

/// The sizes and thresholds of single kernels, each with one value for GPUs and one for CPUs. They
/// change how fast a result is found, and never the result.
struct Tuning {
  /// Raw rows are checked, scaled and clustered in blocks of about this many numbers. A block stays
  /// in a CPU's last cache, and keeps a GPU busy for far longer than the wait between two blocks.
  static constexpr int block_values = Traits::gpu ? 1 << 25 : 1 << 21;

  // The nearest-centre search.

  /// A team of the pruned search has this many workers, and sorts at most this many rows by cell.
  static constexpr int cell_workers = Traits::gpu ? 8 : 1;
  static constexpr int cell_rows = Traits::gpu ? 256 : 1024;
  static constexpr int cell_staged_bytes = Traits::gpu ? 512 : 1728;
  /// With fewer terms than this in a full search, pruning saves less than its upkeep costs.
  static constexpr double pruning_terms = Traits::gpu ? 4e7 : 5e5;
  /// A row is screened a second time, more finely, if this many classes of columns hold near ties.
  static constexpr int crowded_classes = Traits::gpu ? 2 : 3;
  /// From this dimension on, the search uses KokkosBlas::gemm where that is built in.
  static constexpr int gemm_dims = 192;
  /// One call of gemm takes as many rows as fit in this many floats, with their products.
  static constexpr int gemm_block_floats = Traits::gpu ? 1 << 25 : 1 << 21;

  // CLEVER.

  /// A tile holds at most this many objects.
  static constexpr int tile_objects = Traits::gpu ? 128 : 256;
  /// Arrays with an entry for each object of a tile lie this far apart. In a CPU's cache, arrays
  /// that are a power of two apart would all fall into one set.
  static constexpr int tile_pitch = tile_objects + (Traits::gpu ? 0 : 8);
  /// A worker tests this many neighbours against the box of its tile at a time.
  static constexpr int neighbours_together = Traits::gpu ? 32 : 64;
  /// The search for an object's two nearest representatives sums this many packs side by side.
  static constexpr int representative_packs = Traits::gpu ? 4 : 2;
  /// Each step down a k-d tree waits for the one before, so a CPU makes several descents at once.
  static constexpr int descents_together = Traits::gpu ? 1 : 8;
  /// Scattered rows are prefetched this many rows ahead. A GPU hides the wait with other warps.
  static constexpr int prefetch_rows = Traits::gpu ? 0 : 48;
  /// Whether distances are estimated in float before they are computed in double.
  static constexpr bool filters_in_float = !Traits::gpu;
  /// For a fitness of members, a batch lists about this many objects over all of its neighbours,
  /// and has at least this many neighbours.
  static constexpr int listed_members = Traits::gpu ? 1 << 25 : 1 << 19;
  static constexpr int least_listed_neighbours = Traits::gpu ? 1 : 2;
};

}  // namespace shoal::detail::inline SHOAL_ABI
