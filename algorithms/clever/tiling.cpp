// A k-d tree is built on the host from a sample, and the device sorts all objects into its leaves.

#include <algorithm>
#include <bit>
#include <shoal/detail/clever/tiling.hpp>
#include <shoal/detail/scheduler.hpp>
#include <shoal/random.hpp>
#include <span>
#include <utility>

namespace shoal::detail::climb {
namespace {

/// Leaves hold this many objects on average. One that is over a tile's capacity becomes several
/// tiles.
constexpr int mean_leaf = tile_capacity * 3 / 4;
constexpr int samples_per_leaf = 10;

/// A node of the tree divides the leaves [first, end) at their middle, and is stored at that index.
struct KdSplit {
  int dim;
  double at;
};

class TreeBuilder {
 public:
  TreeBuilder(const ExecutionSpace& exec, std::vector<double> sample, int dims, int leaves)
      : sample_(std::move(sample)), dims_(dims), splits_(leaves), order_(sample_.size() / dims) {
    for (std::size_t i = 0; i < order_.size(); ++i) order_[i].second = i * dims;
    // The nodes of a level share no samples, so the host's threads divide them side by side.
    for (std::vector<std::pair<int, int>> level = {{0, leaves}}; !level.empty();) {
      for_each_on_host("shoal::clever::build_tree", exec, std::ssize(level),
                       [&](std::int64_t node) { divide(level[node].first, level[node].second); });
      for (const auto& [first, end] : std::exchange(level, {})) {
        const int middle = (first + end) / 2;
        if (end - first > 2) level.insert(level.end(), {{first, middle}, {middle, end}});
      }
    }
  }

  [[nodiscard]] const std::vector<KdSplit>& splits() const { return splits_; }

 private:
  using Entry = std::pair<double, std::size_t>;  // a coordinate, and where its point starts

  void divide(int first, int end) {
    if (end - first < 2) return;
    const int middle = (first + end) / 2;
    const auto start = [&](std::int64_t leaf) { return order_.begin() + leaf * samples_per_leaf; };
    const std::span<Entry> part(start(first), start(end));
    const int dim = widest(part);
    for (Entry& entry : part) entry.first = sample_[entry.second + dim];
    std::ranges::nth_element(part, part.begin() + (start(middle) - start(first)), {},
                             &Entry::first);
    splits_[middle] = {dim, start(middle)->first};
  }

  /// Returns the dimension in which a subsample of these points has the greatest range.
  [[nodiscard]] int widest(std::span<const Entry> part) const {
    const std::size_t step = 1 + part.size() / 64;
    std::pair<double, int> best{-1, 0};
    for (int k = 0; k < dims_; ++k) {
      double low = infinity<double>;
      double high = -low;
      for (std::size_t i = 0; i < part.size(); i += step) {
        low = std::min(low, sample_[part[i].second + k]);
        high = std::max(high, sample_[part[i].second + k]);
      }
      best = std::max(best, {high - low, k});
    }
    return best.second;
  }

  std::vector<double> sample_;
  int dims_;
  std::vector<KdSplit> splits_;
  std::vector<Entry> order_;
};

Vector<KdSplit> build_tree(const ExecutionSpace& exec, const Coordinates& coordinates, int leaves) {
  const std::int64_t count = std::int64_t{leaves} * samples_per_leaf;
  const auto sample =
      allocate<Matrix<double>>(exec, "shoal::clever::sample", count, coordinates.dims);
  Kokkos::parallel_for(
      "shoal::clever::sample_objects", range(exec, count), KOKKOS_LAMBDA(std::int64_t i) {
        const auto row = static_cast<int>(Random(0).bits(i) % coordinates.size);
        for (int k = 0; k < coordinates.dims; ++k) sample(i, k) = coordinates(row, k);
      });
  return upload(exec, "shoal::clever::splits",
                TreeBuilder(exec, to_vector(exec, sample), coordinates.dims, leaves).splits());
}

/// Writes each object's leaf, and returns the sizes of the leaves.
std::vector<int> find_leaves(const ExecutionSpace& exec, const Coordinates& coordinates,
                             const Vector<int>& leaf_of) {
  const int leaves = static_cast<int>(divide_up(coordinates.size, mean_leaf));
  const Vector<KdSplit> splits = build_tree(exec, coordinates, leaves);
  const auto sizes = zeros<Vector<int>>(exec, "shoal::clever::leaf_sizes", leaves);
  constexpr int together = Tuning::descents_together;
  const int levels = static_cast<int>(std::bit_width(static_cast<unsigned>(leaves - 1)));
  Kokkos::parallel_for(
      "shoal::clever::find_leaves", range(exec, divide_up(coordinates.size, together)),
      KOKKOS_LAMBDA(std::int64_t group) {
        const int row = static_cast<int>(group) * together;
        const int rows = Kokkos::min(coordinates.size - row, int{together});
        int firsts[together] = {};
        int counts[together];
        for (int& count : counts) count = leaves;
        for (int level = 0; level < levels; ++level) {
          for (int r = 0; r < rows; ++r) {
            const int half = counts[r] / 2;
            const KdSplit split = splits(firsts[r] + half);
            const int above = int{coordinates(row + r, split.dim) >= split.at};
            firsts[r] += above * half;
            counts[r] = half + (above & counts[r]);
          }
        }
        for (int r = 0; r < rows; ++r) {
          leaf_of(row + r) = firsts[r];
          Kokkos::atomic_inc(&sizes(firsts[r]));
        }
      });
  return to_vector(exec, sizes);
}

/// Turns each object's leaf into its position. `starts` has the first position of each leaf.
void place_objects(const ExecutionSpace& exec, const std::vector<int>& starts,
                   const Vector<int>& positions, const Vector<int>& rows) {
  const auto cursors = upload(exec, "shoal::clever::leaf_cursors", starts);
  set_all(exec, rows, -1);
  Kokkos::parallel_for(
      "shoal::clever::place_objects", range(exec, positions.extent_int(0)),
      KOKKOS_LAMBDA(std::int64_t row) {
        positions(row) = Kokkos::atomic_fetch_add(&cursors(positions(row)), 1);
        rows(positions(row)) = static_cast<int>(row);
      });
}

/// Pads each tile to whole blocks, marks its objects as unassigned, and computes its bounding box.
void finish_tiles(const ExecutionSpace& exec, const Coordinates& coordinates, const Tiles& tiles,
                  const Vector<int>& rows, const Matrix<double>& boxes) {
  for_each_worker(
      "shoal::clever::finish_tiles", exec, tiles.count,
      KOKKOS_LAMBDA(const Worker& worker, int number) {
        const Tile tile = tiles.tiles[number];
        worker.each(tile.size, [&](int i) {
          const int at = tile.first + i;
          const bool fills = rows(at) < 0;
          if (fills) rows(at) = rows(tile.first);
          for (int rank = 0; rank < 2; ++rank) {
            tiles.keys[rank][at] = -1;
            tiles.owners[rank][at] = fills ? int{filler_id} : int{nobody_id};
          }
        });
        for (int k = 0; k < coordinates.dims; ++k) {
          double low = infinity<double>;
          double high = -low;
          for (int i = worker.lane(); i < tile.size; i += Worker::lanes) {
            const double value = coordinates(rows(tile.first + i), k);
            low = Lesser{}(value, low);
            high = Greater{}(value, high);
          }
          low = worker.least_of_lanes(low);
          high = -worker.least_of_lanes(-high);
          if (!worker.leads()) continue;
          boxes(number, k) = low;
          boxes(number, coordinates.dims + k) = high;
        }
      });
}

}  // namespace

Tiling::Tiling(const ExecutionSpace& exec, const Coordinates& coordinates)
    : positions_(allocate<Vector<int>>(exec, "shoal::clever::positions", coordinates.size)) {
  if (coordinates.size == 0) return;
  std::vector<int> starts;
  std::vector<Tile> list;
  int end = 0;
  for (const int size : find_leaves(exec, coordinates, positions_)) {
    starts.push_back(end);
    int blocks = static_cast<int>(divide_up(size, block));
    for (int parts = static_cast<int>(divide_up(size, tile_capacity)); parts > 0; --parts) {
      list.push_back({end, blocks / parts * block});
      end += list.back().size;
      blocks -= blocks / parts;
    }
  }
  tiles_ = upload(exec, "shoal::clever::tiles", list);
  boxes_ =
      allocate<Matrix<double>>(exec, "shoal::clever::boxes", list.size(), 2 * coordinates.dims);
  rows_ = allocate<Vector<int>>(exec, "shoal::clever::rows", end);
  keys_ = allocate<Matrix<double>>(exec, "shoal::clever::keys", 2, end);
  owners_ = allocate<Matrix<int>>(exec, "shoal::clever::owners", 2, end);
  place_objects(exec, starts, positions_, rows_);
  finish_tiles(exec, coordinates, tiles(), rows_, boxes_);
}

Tiles Tiling::tiles() const {
  return {tiles_.extent_int(0),
          tiles_.data(),
          boxes_.data(),
          rows_.data(),
          positions_.data(),
          {keys_.data(), keys_.data() + keys_.stride(0)},
          {owners_.data(), owners_.data() + owners_.stride(0)}};
}

}  // namespace shoal::detail::climb
