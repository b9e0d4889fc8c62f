#include <algorithm>
#include <numeric>
#include <shoal/errors.hpp>
#include <shoal/host_communicator.hpp>

namespace shoal {

HostCommunicator::HostCommunicator(std::shared_ptr<detail::Transport> transport)
    : transport_(std::move(transport)), rank_(transport_->rank()), size_(transport_->size()) {}

HostCommunicator::Share HostCommunicator::share(std::int64_t count) const {
  if (alone()) return {0, count, count};
  const std::vector<std::int64_t> counts = each(count);
  return {std::reduce(counts.begin(), counts.begin() + rank_), count,
          std::reduce(counts.begin(), counts.end())};
}

std::vector<std::int64_t> HostCommunicator::incoming_sizes(
    const std::vector<std::span<const std::byte>>& out) const {
  if (std::ssize(out) != size_) throw InvalidArgument("an exchange needs a part for each rank");
  std::vector<std::int64_t> outgoing(size_);
  std::vector<std::span<const std::byte>> parts(size_);
  for (int rank = 0; rank < size_; ++rank) {
    outgoing[rank] = std::ssize(out[rank]);
    parts[rank] = std::as_bytes(std::span(&outgoing[rank], 1));
  }
  std::vector<std::int64_t> incoming(size_);
  exchange_bytes(parts, std::as_writable_bytes(std::span(incoming)),
                 std::vector<std::int64_t>(size_, sizeof(std::int64_t)));
  return incoming;
}

void HostCommunicator::exchange_bytes(const std::vector<std::span<const std::byte>>& out,
                                      std::span<std::byte> in,
                                      const std::vector<std::int64_t>& sizes) const {
  std::vector<std::span<std::byte>> parts;
  for (const std::int64_t size : sizes) {
    parts.push_back(in.first(size));
    in = in.subspan(size);
  }
  std::ranges::copy(out[rank_], parts[rank_].begin());
  if (!alone()) transport_->exchange(out, parts);
}

}  // namespace shoal
