#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace shoal {

/// Returns a hash of each row's values and time. `times` is empty, or has one for each row.
[[nodiscard]] std::vector<std::uint64_t> hash_rows(std::span<const double> values,
                                                   std::span<const double> times,
                                                   std::int64_t rows);

/// Identifies a sequence of rows by their values, in constant space. It does not depend on the
/// parts in which the rows were added.
///
/// A *window* is a run of eight rows, and its hash is the sum of theirs. A window is *telling* if
/// its rows all differ, since other data is then unlikely to hold it by chance.
struct Fingerprint {
  static constexpr std::size_t window = 8;
  using Hashes = std::array<std::uint64_t, window>;

  [[nodiscard]] static Fingerprint of(std::span<const std::uint64_t> hashes);
  [[nodiscard]] static bool is_telling(std::span<const std::uint64_t> hashes);
  /// Adds the rows that follow these.
  void append(const Fingerprint& later);

  /// These return the hashes of the first and of the last rows, up to a window of each.
  [[nodiscard]] std::span<const std::uint64_t> first_rows() const;
  [[nodiscard]] std::span<const std::uint64_t> last_rows() const;

  std::int64_t rows = 0;
  std::uint64_t digest = 0;  ///< the sum of all hashes
  Hashes head{};
  Hashes tail{};
  /// The greatest hashes of telling windows, which are a random sample of them. They fall, and zero
  /// stands for none.
  Hashes marks{};
};

}  // namespace shoal
