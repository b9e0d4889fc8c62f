#include <algorithm>
#include <numeric>
#include <shoal/detail/solo_team.hpp>

#include "support.hpp"

namespace shoal::test {
namespace {

template <class Key>
std::vector<int> take_least(const std::vector<Key>& keys, int wanted) {
  const ExecutionSpace exec;
  const Vector<Key> on_device = to_device_vector(keys);
  const Vector<int> taken("taken", wanted);
  detail::run_solo(
      "take_least", exec, KOKKOS_LAMBDA(const detail::SoloTeam& team) {
        team.take_least(on_device.extent_int(0), on_device.data(), wanted,
                        [&](int i, int position) { taken(position) = i; });
      });
  return to_vector(exec, taken);
}

template <class Key>
void expect_stable_selection(std::uint64_t range) {
  std::mt19937_64 random(1);
  for (const int count : {1, 5, 511, 513, 5003}) {
    std::vector<Key> keys(count);
    for (Key& key : keys) key = static_cast<Key>(random() % range);
    for (const int wanted : {1, count / 3 + 1, count}) {
      std::vector<int> order(count);
      std::iota(order.begin(), order.end(), 0);
      std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
      order.resize(wanted);
      std::sort(order.begin(), order.end());
      EXPECT_EQ(take_least(keys, wanted), order);
    }
  }
}

TEST(SoloTeam, TakesTheLeastKeysWithTiesToTheLowestIndex) {
  expect_stable_selection<int>(7);
  expect_stable_selection<int>(detail::no_key);
  expect_stable_selection<std::int64_t>(300);
  expect_stable_selection<std::int64_t>(std::uint64_t{1} << 63U);
}

}  // namespace
}  // namespace shoal::test
