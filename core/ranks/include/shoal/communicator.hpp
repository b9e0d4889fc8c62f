#pragma once

#include <shoal/detail/memory.hpp>
#include <shoal/host_communicator.hpp>

namespace shoal {

/// Connects the ranks that keep one model. Every global sum and every exchange goes through it. A
/// default Communicator is this process alone, and costs nothing. <shoal/mpi.hpp> makes one from an
/// MPI_Comm.
///
/// The calls that take `exec` work in place on device memory, in order with the work on `exec`.
/// With several ranks they wait for that work and copy through the host, so MPI need not be
/// GPU-aware.
class Communicator : public HostCommunicator {
 public:
  Communicator() = default;
  explicit Communicator(const HostCommunicator& ranks) : HostCommunicator(ranks) {}

  using HostCommunicator::broadcast;
  using HostCommunicator::gather;
  using HostCommunicator::max;
  using HostCommunicator::min;
  using HostCommunicator::sum;

  void sum(const ExecutionSpace& exec, std::span<std::int64_t> values) const {
    staged(exec, values, [&](std::span<std::int64_t> host) { sum(host); });
  }
  template <class T>
  void max(const ExecutionSpace& exec, std::span<T> values) const {
    staged(exec, values, [&](std::span<T> host) { max(host); });
  }
  template <class T>
  void min(const ExecutionSpace& exec, std::span<T> values) const {
    staged(exec, values, [&](std::span<T> host) { min(host); });
  }
  template <Plain T>
  void broadcast(const ExecutionSpace& exec, std::span<T> values, int root) const {
    staged(exec, values, [&](std::span<T> host) { broadcast(host, root); });
  }
  template <Plain T>
  void gather(const ExecutionSpace& exec, Share share, T* rows, std::int64_t width) const {
    staged(exec, std::span<T>(rows, share.total * width),
           [&](std::span<T> host) { gather(share, host.data(), width); });
  }

 private:
  template <class T, class Call>
  void staged(const ExecutionSpace& exec, std::span<T> values, const Call& call) const {
    if (!alone() && !values.empty()) detail::change_on_host(exec, values, call);
  }
};

}  // namespace shoal
