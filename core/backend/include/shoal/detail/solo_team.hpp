#pragma once

// A *solo team* is a single Kokkos team that runs a whole kernel. Such kernels do the bookkeeping
// between the large kernels, such as one pass over the centres, because a barrier within a team
// costs far less than another launch.

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <shoal/detail/memory.hpp>
#include <shoal/detail/replicated_sum.hpp>

namespace shoal::detail::inline SHOAL_ABI {

inline constexpr int key_bits = 24;
/// This key sorts after the order_key() of every number.
inline constexpr int no_key = (1 << key_bits) - 1;

/// Returns a key that orders non-negative doubles exactly.
KOKKOS_INLINE_FUNCTION std::int64_t exact_key(double value) {
  return Kokkos::bit_cast<std::int64_t>(value);
}

/// Returns a key that orders non-negative doubles to within 1 part in 8,192. It has fewer digits
/// than the exact key, so selection by it is quicker.
KOKKOS_INLINE_FUNCTION int order_key(double value) {
  return static_cast<int>(exact_key(value) >> (63 - key_bits));
}

/// Offers parallel loops, reductions and selection within one team. Every thread of the team must
/// make the same calls, and each of these collective calls ends with a barrier.
class SoloTeam {
 public:
  static constexpr int digit_bits = 8;
  static constexpr int bins = 1 << digit_bits;
  static constexpr int warps = Traits::solo_team / Traits::lanes;
  static constexpr int scratch_bytes =
      (warps + 1) * sizeof(std::int64_t) + (bins + 4) * sizeof(int);

  KOKKOS_FUNCTION explicit SoloTeam(const TeamMember& team)
      : team_(team),
        warp_sums_(static_cast<std::int64_t*>(
            team.team_scratch(0).get_shmem_aligned(scratch_bytes - 8, 8))),
        scratch_(reinterpret_cast<int*>(warp_sums_ + warps)) {
    SHOAL_ASSUME_TEAM_SHAPE(1, Traits::solo_team);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool leads() const { return team_.team_rank() == 0; }

  template <class Body>
  KOKKOS_FUNCTION void each(int count, const Body& body) const {
    for (int i = team_.team_rank(); i < count; i += Traits::solo_team) body(i);
    barrier();
  }

  /// Returns the sum of term(i) for i below `count`, added in a fixed order.
  template <class T, class Term>
  [[nodiscard]] KOKKOS_FUNCTION T sum(int count, const Term& term) const {
    T total{};
    if constexpr (Traits::solo_team != 1 && std::is_same_v<T, std::int64_t>) {
      T own = 0;
      for (int i = team_.team_rank(); i < count; i += Traits::solo_team) own += term(i);
      sum_before(own, total);
    } else {
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team_, count), [&](int i, T& part) { part += term(i); }, total);
    }
    barrier();
    return total;
  }

  /// Returns the greatest term(i) for i below `count`, which must be at least 1.
  template <class T, class Term>
  [[nodiscard]] KOKKOS_FUNCTION T max(int count, const Term& term) const {
    T greatest{};
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team_, count),
        [&](int i, T& part) { part = Kokkos::max<T>(part, term(i)); }, Kokkos::Max<T>(greatest));
    barrier();
    return greatest;
  }

  /// Calls visit(i, sum of size(j) for j < i), and returns the whole sum.
  template <class Size, class Visit>
  KOKKOS_FUNCTION std::int64_t scan(int count, const Size& size, const Visit& visit) const {
    const int share = static_cast<int>(divide_up(count, Traits::solo_team));
    const int first = team_.team_rank() * share;
    const int last = Kokkos::min(first + share, count);
    std::int64_t before = 0;
    std::int64_t total = 0;
    if constexpr (Traits::solo_team != 1) {
      for (int i = first; i < last; ++i) before += size(i);
      before = sum_before(before, total);
    }
    for (int i = first; i < last; ++i) {
      const std::int64_t own = size(i);
      visit(i, before);
      before += own;
    }
    barrier();
    return Traits::solo_team == 1 ? before : total;
  }

  template <class Key>
  struct Threshold {
    Key key;
    int ties;  ///< how many with that key are wanted
  };

  /// Finds the greatest of the `wanted` least keys by radix selection: it builds a histogram for
  /// each digit, from the most significant down.
  template <class Key>
  [[nodiscard]] KOKKOS_FUNCTION Threshold<Key> find_threshold(int count, const Key* keys,
                                                              int wanted) const {
    constexpr int bits = sizeof(Key) == sizeof(int) ? key_bits : 64;
    Threshold<Key> found{0, wanted};
    for (int shift = bits - digit_bits; shift >= 0; shift -= digit_bits) {
      each(bins, [&](int bin) { scratch_[bin] = 0; });
      each(count, [&](int i) {
        const Key digits = keys[i] >> shift;
        if (digits >> digit_bits == found.key) add(scratch_[digits & (bins - 1)], 1);
      });
      scan(
          bins, [&](int bin) { return scratch_[bin]; },
          [&](int bin, std::int64_t before) {
            if (before < found.ties && found.ties <= before + scratch_[bin]) {
              scratch_[bins] = bin;
              scratch_[bins + 1] = static_cast<int>(before);
            }
          });
      found = {found.key << digit_bits | scratch_[bins], found.ties - scratch_[bins + 1]};
    }
    return found;
  }

  /// Calls take(i, position) for the `wanted` least of `count` keys, with ties to the lowest
  /// index. Positions follow the order of the indices. Needs 1 <= wanted <= count.
  template <class Key, class Take>
  KOKKOS_FUNCTION void take_least(int count, const Key* keys, int wanted, const Take& take) const {
    const Threshold<Key> last = find_threshold(count, keys, wanted);
    constexpr std::int64_t one_tie = std::int64_t{1} << 32;  // the high half counts ties
    scan(
        count,
        [&](int i) { return keys[i] == last.key ? one_tie : std::int64_t{keys[i] < last.key}; },
        [&](int i, std::int64_t before) {
          const int ties = static_cast<int>(before / one_tie);
          if (keys[i] < last.key || (keys[i] == last.key && ties < last.ties)) {
            take(i, static_cast<int>(before % one_tie) + Kokkos::min(ties, last.ties));
          }
        });
  }

  /// Many threads may call add() or raise() on the same place at once. add() returns the old value.
  template <class T>
  KOKKOS_FUNCTION static T add(T& place, T value) {
    if constexpr (Traits::solo_team == 1) {
      const T before = place;
      place += value;
      return before;
    } else {
      return Kokkos::atomic_fetch_add(&place, value);
    }
  }
  template <class T>
  KOKKOS_FUNCTION static void raise(T& place, T value) {
    ReplicatedSum::raise(place, value);
  }

 private:
  /// Returns the sum of `own` over the lower threads, and adds the sum over all threads to `total`.
  /// It needs one barrier, where Kokkos's scan needs many.
  KOKKOS_FUNCTION std::int64_t sum_before(std::int64_t own, std::int64_t& total) const {
    const int lane = team_.team_rank() % Traits::lanes;
    const int warp = team_.team_rank() / Traits::lanes;
    std::int64_t through = own;
    SHOAL_UNROLL
    for (int apart = 1; apart < Traits::lanes; apart *= 2) {
      const std::int64_t lower = Worker::of_lane(through, Kokkos::max(lane - apart, 0));
      if (lane >= apart) through += lower;
    }
    if (lane == Traits::lanes - 1) warp_sums_[warp] = through;
    barrier();
    SHOAL_UNROLL
    for (int w = 0; w < warps; ++w) {
      total += warp_sums_[w];
      if (w < warp) through += warp_sums_[w];
    }
    return through - own;
  }

  KOKKOS_FUNCTION void barrier() const { barrier_of<Traits::solo_team>(team_); }

  const TeamMember& team_;
  std::int64_t* warp_sums_;
  int* scratch_;
};

template <class Body, bool Numbered>
struct AsSoloTeams {
  Body body;
  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    if constexpr (Numbered) {
      body(SoloTeam(team), team.league_rank());
    } else {
      body(SoloTeam(team));
    }
  }
};

/// Runs body(team, i) for each i in [0, count), with a team each.
template <bool Numbered = true, class Body>
void run_teams(const char* label, const ExecutionSpace& exec, int count, const Body& body) {
  using Policy =
      Kokkos::TeamPolicy<ExecutionSpace, LightWeight, Kokkos::LaunchBounds<Traits::solo_team, 1>>;
  Kokkos::parallel_for(label,
                       Policy(ThreadGrant(exec).space(), count, Traits::solo_team)
                           .set_scratch_size(0, Kokkos::PerTeam(SoloTeam::scratch_bytes)),
                       AsSoloTeams<Body, Numbered>{body});
}

/// Runs body(team) on one team.
template <class Body>
void run_solo(const char* label, const ExecutionSpace& exec, const Body& body) {
  run_teams<false>(label, exec, 1, body);
}

/// Writes a value to a Mailbox that the host is polling. It stores whole words, so that the host
/// never sees part of one.
template <class T>
KOKKOS_FUNCTION void post(T* slot, const std::type_identity_t<T>& value) {
  struct Words {
    std::uint64_t at[sizeof(T) / sizeof(std::uint64_t)];
  };
  auto* to = reinterpret_cast<volatile std::uint64_t*>(slot);
  for (const std::uint64_t word : Kokkos::bit_cast<Words>(value).at) *to++ = word;
}

/// Holds a few numbers that a kernel writes straight into pinned host memory, which saves a copy.
template <class T>
class Mailbox {
 public:
  explicit Mailbox(const std::string& label)
      : value_(Kokkos::view_alloc(Kokkos::WithoutInitializing, label)) {
    std::construct_at(slot());
  }

  /// Returns the address for the kernel to write to.
  [[nodiscard]] T* slot() const { return value_.data(); }
  /// Waits for all work on `exec`, and returns the numbers.
  [[nodiscard]] T await(const ExecutionSpace& exec) const {
    exec.fence("shoal::Mailbox");
    return value_();
  }

  /// expect() and receive() let the host take the numbers as soon as they are written, and queue
  /// more work while later kernels still run. expect() blanks the mailbox and returns the address
  /// to which the kernel must post(). receive() polls until no word is blank.
  [[nodiscard]] T* expect() const {
    static_assert(sizeof(T) % sizeof blank == 0);
    std::fill_n(words(), word_count, blank);
    return slot();
  }
  [[nodiscard]] T receive(const ExecutionSpace& exec) const {
    constexpr int patience = 1 << 22;  // polls, which take a few milliseconds
    for (int tries = 0; tries < patience; ++tries) {
      if (std::count(words(), words() + word_count, blank) == 0) return peek();
    }
    return await(exec);
  }

  /// Returns the words that were last posted, without waiting.
  [[nodiscard]] T peek() const {
    std::array<std::uint64_t, word_count> copy{};
    std::copy_n(words(), word_count, copy.begin());
    return std::bit_cast<T>(copy);
  }

 private:
  /// This marks a word that has not been written. No count is this large, and as a double it is a
  /// NaN that no arithmetic gives.
  static constexpr std::uint64_t blank = 0x7FF4'5348'4F41'4C21;
  static constexpr std::size_t word_count = sizeof(T) / sizeof blank;

  [[nodiscard]] volatile std::uint64_t* words() const {
    return reinterpret_cast<volatile std::uint64_t*>(slot());
  }

  Kokkos::View<T, PinnedSpace> value_;
};

}  // namespace shoal::detail::inline SHOAL_ABI
