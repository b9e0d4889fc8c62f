#pragma once

#include <concepts>
#include <memory>
#include <shoal/detail/transport.hpp>
#include <type_traits>
#include <vector>

namespace shoal {

/// A Plain type can be sent as its bytes.
template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

/// This is the part of Communicator that works on host memory, and so needs no Kokkos.
class HostCommunicator {
 public:
  /// Locates this rank's part of a list to which every rank contributes, in the order of the ranks.
  struct Share {
    std::int64_t first;
    std::int64_t count;
    std::int64_t total;
  };

  /// Stands for this process alone, whose own values are already the global ones.
  HostCommunicator() = default;
  explicit HostCommunicator(std::shared_ptr<detail::Transport> transport);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool alone() const { return size_ == 1; }
  /// Returns the bytes that this rank has put into all calls so far, through every copy of this
  /// object. A value counts once, however many ranks it reaches.
  [[nodiscard]] std::int64_t bytes_sent() const { return alone() ? 0 : transport_->bytes_sent(); }

  // All ranks make the calls below together, and in the same order.

  /// These reduce over the ranks, element by element and in place. There is no sum of doubles,
  /// because it would depend on the order of the terms.
  void sum(std::span<std::int64_t> values) const { reduce(values, Reduction::sum); }
  void max(std::span<std::int64_t> values) const { reduce(values, Reduction::max); }
  void max(std::span<double> values) const { reduce(values, Reduction::max); }
  void min(std::span<std::int64_t> values) const { reduce(values, Reduction::min); }
  void min(std::span<double> values) const { reduce(values, Reduction::min); }

  template <std::integral T>
  [[nodiscard]] std::int64_t sum_of(T value) const {
    return reduced<std::int64_t>(value, Reduction::sum);
  }
  template <class T>
  [[nodiscard]] T max_of(T value) const {
    return static_cast<T>(reduced<Wide<T>>(value, Reduction::max));
  }
  template <class T>
  [[nodiscard]] T min_of(T value) const {
    return static_cast<T>(reduced<Wide<T>>(value, Reduction::min));
  }

  /// Returns where this rank's `count` entries lie in the list of all ranks' entries.
  [[nodiscard]] Share share(std::int64_t count) const;

  /// Overwrites the other ranks' values with the root's.
  template <Plain T>
  void broadcast(std::span<T> values, int root) const {
    if (!alone()) transport_->broadcast(std::as_writable_bytes(values), root);
  }
  template <Plain T>
  [[nodiscard]] T value_of(int root, T value) const {
    broadcast(std::span<T>(&value, 1), root);
    return value;
  }
  /// Returns the root's vector or string, whose length the other ranks need not know.
  template <class List>
  [[nodiscard]] List list_of(int root, List list) const {
    list.resize(value_of(root, list.size()));
    broadcast(std::span(list), root);
    return list;
  }

  /// Returns every rank's value, indexed by rank.
  template <Plain T>
  [[nodiscard]] std::vector<T> each(const T& value) const {
    std::vector<T> values(size_, value);
    gather_bytes(std::as_writable_bytes(std::span(values)),
                 std::vector<std::int64_t>(size_, sizeof(T)));
    return values;
  }

  /// Fills in the other ranks' parts of a list of rows, each `width` values long.
  template <Plain T>
  void gather(Share share, T* rows, std::int64_t width) const {
    if (alone()) return;
    gather_bytes(std::as_writable_bytes(std::span(rows, share.total * width)),
                 each<std::int64_t>(share.count * width * sizeof(T)));
  }
  /// Concatenates the ranks' lists, which may differ in length.
  template <Plain T>
  [[nodiscard]] std::vector<T> joined(const std::vector<T>& list) const {
    const Share own = share(std::ssize(list));
    std::vector<T> all(own.first);
    all.insert(all.end(), list.begin(), list.end());
    all.resize(own.total);
    gather(own, all.data(), 1);
    return all;
  }

  /// Sends parts[r] to rank r, and returns what the ranks sent here, one after the other.
  template <Plain T>
  [[nodiscard]] std::vector<T> exchange(const std::vector<std::span<const T>>& parts) const {
    std::vector<std::span<const std::byte>> out;
    for (const std::span<const T>& part : parts) out.push_back(std::as_bytes(part));
    const std::vector<std::int64_t> sizes = incoming_sizes(out);
    std::size_t bytes = 0;
    for (const std::int64_t size : sizes) bytes += size;
    std::vector<T> in(bytes / sizeof(T));
    exchange_bytes(out, std::as_writable_bytes(std::span(in)), sizes);
    return in;
  }

  /// Returns when every rank has called it. The other calls busy-wait, but this one sleeps during a
  /// long wait.
  void wait_for_all() const {
    if (!alone()) transport_->wait_for_all();
  }

 private:
  using Reduction = detail::Transport::Reduction;
  template <class T>
  using Wide = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

  template <class T>
  void reduce(std::span<T> values, Reduction reduction) const {
    if (!alone()) transport_->reduce(values, reduction);
  }
  template <class T>
  [[nodiscard]] T reduced(T value, Reduction reduction) const {
    reduce(std::span<T>(&value, 1), reduction);
    return value;
  }
  void gather_bytes(std::span<std::byte> all, const std::vector<std::int64_t>& sizes) const {
    if (!alone()) transport_->gather(all, sizes);
  }
  [[nodiscard]] std::vector<std::int64_t> incoming_sizes(
      const std::vector<std::span<const std::byte>>& out) const;
  void exchange_bytes(const std::vector<std::span<const std::byte>>& out, std::span<std::byte> in,
                      const std::vector<std::int64_t>& sizes) const;

  std::shared_ptr<detail::Transport> transport_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace shoal
