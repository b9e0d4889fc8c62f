#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace shoal::detail {

/// Moves host memory between ranks. This interface keeps MPI out of the rest of the library. Every
/// rank makes the same calls, in the same order.
class Transport {
 public:
  enum class Reduction : std::uint8_t { sum, max, min };

  virtual ~Transport() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  [[nodiscard]] virtual std::int64_t bytes_sent() const = 0;

  virtual void reduce(std::span<std::int64_t> values, Reduction reduction) = 0;
  virtual void reduce(std::span<double> values, Reduction reduction) = 0;
  virtual void broadcast(std::span<std::byte> bytes, int root) = 0;
  /// Gathers in place. `all` has a part of sizes[r] bytes for each rank r. On entry this rank's
  /// part is filled in, and on return all are.
  virtual void gather(std::span<std::byte> all, std::span<const std::int64_t> sizes) = 0;
  /// Sends out[r] to each other rank r, and fills in[r] from it. Both sides know the sizes.
  virtual void exchange(std::span<const std::span<const std::byte>> out,
                        std::span<const std::span<std::byte>> in) = 0;
  virtual void wait_for_all() = 0;
};

}  // namespace shoal::detail
