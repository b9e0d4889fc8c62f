#include <shoal/detail/message.hpp>
#include <shoal/each_rank.hpp>

namespace shoal {

void on_each_rank(const HostCommunicator& ranks, const std::function<void()>& work) {
  const std::exception_ptr error = detail::error_of(work);
  ranks.wait_for_all();
  detail::throw_together(ranks, error);
}

void on_first_rank(const HostCommunicator& ranks, const std::function<void()>& work) {
  on_each_rank(ranks, [&] {
    if (ranks.rank() == 0) work();
  });
}

bool same_on_all_ranks(const HostCommunicator& ranks, const std::vector<std::string>& words) {
  std::vector<std::string> first = words;
  detail::adopt(ranks, 0, first);
  return ranks.min_of(words == first);
}

}  // namespace shoal
