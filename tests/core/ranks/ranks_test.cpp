#include <gtest/gtest.h>

#include "world.hpp"

namespace shoal::test {
namespace {

using Words = std::vector<std::int64_t>;

template <class T, class Call>
std::vector<T> on_device(const std::vector<T>& values, const Call& call) {
  const ExecutionSpace exec;
  const Vector<T> view("values", values.size());
  detail::from_vector(exec, view, values);
  call(exec, std::span<T>(view.data(), view.size()));
  return detail::to_vector(exec, view);
}

/// Returns r copies of r for rank r, so the list of rank 0 is empty.
Words uneven_list(int rank) { return Words(rank, rank); }

Words uneven_lists(int ranks) {
  Words all;
  for (int rank = 0; rank < ranks; ++rank) all.insert(all.end(), rank, rank);
  return all;
}

TEST(Communicator, ReducesOnTheHostAndOnTheDevice) {
  const Communicator& ranks = world();
  const std::int64_t size = ranks.size();
  const std::int64_t big = std::int64_t{1} << 60;
  EXPECT_EQ(ranks.sum_of(ranks.rank() + 1), size * (size + 1) / 2);
  EXPECT_EQ(ranks.max_of(ranks.rank() - 0.5), size - 1.5);
  EXPECT_EQ(ranks.min_of(-ranks.rank()), 1 - size);
  EXPECT_TRUE(ranks.max_of(ranks.rank() == size - 1));
  EXPECT_EQ(
      on_device(Words{big + 1, -2}, [&](const auto& exec, auto words) { ranks.sum(exec, words); }),
      (Words{size * (big + 1), -2 * size}));
  const std::vector<double> own = {1.0 * ranks.rank(), -1.0 * ranks.rank()};
  EXPECT_EQ(on_device(own, [&](const auto& exec, auto values) { ranks.max(exec, values); }),
            (std::vector<double>{size - 1.0, 0}));
  EXPECT_EQ(on_device(own, [&](const auto& exec, auto values) { ranks.min(exec, values); }),
            (std::vector<double>{0, 1.0 - size}));
}

TEST(Communicator, BroadcastsFromAnyRank) {
  const Communicator& ranks = world();
  for (int root = 0; root < ranks.size(); ++root) {
    EXPECT_EQ(ranks.value_of(root, ranks.rank()), root);
    EXPECT_EQ(ranks.list_of(root, uneven_list(ranks.rank())), uneven_list(root));
    EXPECT_EQ(on_device(Words{ranks.rank()},
                        [&](const auto& exec, auto words) { ranks.broadcast(exec, words, root); }),
              Words{root});
  }
}

TEST(Communicator, GathersUnevenAndEmptyParts) {
  const Communicator& ranks = world();
  const Words all = uneven_lists(ranks.size());
  EXPECT_EQ(ranks.joined(uneven_list(ranks.rank())), all);

  const Communicator::Share share = ranks.share(ranks.rank());
  EXPECT_EQ(share.first, std::ssize(uneven_lists(ranks.rank())));
  Words own(share.total, -1);
  std::fill_n(own.begin() + share.first, share.count, ranks.rank());
  EXPECT_EQ(on_device(own, [&](const auto& exec,
                               auto words) { ranks.gather(exec, share, words.data(), 1); }),
            all);
}

TEST(Communicator, ExchangesPartsAndCountsWhatLeaves) {
  const Communicator& ranks = world();
  const Words own = uneven_list(ranks.rank());
  ranks.wait_for_all();
  const std::int64_t before = ranks.bytes_sent();
  EXPECT_EQ(ranks.exchange(std::vector(ranks.size(), std::span(own))), uneven_lists(ranks.size()));
  EXPECT_EQ(ranks.bytes_sent() - before, 8 * (1 + std::ssize(own)) * (ranks.size() - 1));
}

TEST(Communicator, IsThisProcessAloneByDefault) {
  const Communicator alone;
  EXPECT_EQ(alone.size(), 1);
  EXPECT_EQ(alone.sum_of(7), 7);
  const Words own = {1, 2};
  EXPECT_EQ(alone.joined(own), own);
  EXPECT_EQ(alone.exchange(std::vector(1, std::span(own))), own);
  EXPECT_EQ(alone.bytes_sent(), 0);
}

}  // namespace
}  // namespace shoal::test
