#include <algorithm>
#include <bit>
#include <shoal/fingerprint.hpp>

namespace shoal {
namespace {

constexpr std::size_t window = Fingerprint::window;

/// Returns the value's bits, with the high half mixed into the low half. Whole numbers differ only
/// in their high bits, which the hash's multiplication would push out.
std::uint64_t folded_bits(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return bits ^ (bits >> 32U);
}

void add_mark(std::uint64_t mark, Fingerprint::Hashes& marks) {
  if (mark <= marks.back() || std::ranges::count(marks, mark) > 0) return;
  marks.back() = mark;
  std::ranges::sort(marks, std::greater());
}

void mark_windows(std::span<const std::uint64_t> hashes, Fingerprint::Hashes& marks) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    sum += hashes[i] - (i < window ? 0 : hashes[i - window]);
    if (sum > marks.back() && i + 1 >= window &&
        Fingerprint::is_telling(hashes.subspan(i + 1 - window, window))) {
      add_mark(sum, marks);
    }
  }
}

}  // namespace

std::vector<std::uint64_t> hash_rows(std::span<const double> values, std::span<const double> times,
                                     std::int64_t rows) {
  constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
  std::vector<std::uint64_t> hashes(rows);
  const std::size_t width = rows == 0 ? 0 : values.size() / rows;
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    std::uint64_t hash = times.empty() ? 1 : folded_bits(times[row]);
    std::uint64_t factor = odd;
    for (std::size_t k = 0; k < width; ++k, factor += 2 * odd) {
      hash += folded_bits(values[row * width + k]) * factor;
    }
    hash = (hash ^ (hash >> 31U)) * odd;
    hashes[row] = hash ^ (hash >> 29U);
  }
  return hashes;
}

bool Fingerprint::is_telling(std::span<const std::uint64_t> hashes) {
  for (std::size_t i = 1; i < hashes.size(); ++i) {
    if (std::ranges::count(hashes.first(i), hashes[i]) > 0) return false;
  }
  return hashes.size() == window;
}

Fingerprint Fingerprint::of(std::span<const std::uint64_t> hashes) {
  Fingerprint print{std::ssize(hashes)};
  for (const std::uint64_t hash : hashes) print.digest += hash;
  const std::size_t ends = std::min(hashes.size(), window);
  std::ranges::copy(hashes.first(ends), print.head.begin());
  std::ranges::copy(hashes.last(ends), print.tail.begin());
  mark_windows(hashes, print.marks);
  return print;
}

void Fingerprint::append(const Fingerprint& later) {
  const auto joined = [](std::span<const std::uint64_t> a, std::span<const std::uint64_t> b) {
    std::vector<std::uint64_t> both(a.begin(), a.end());
    both.insert(both.end(), b.begin(), b.end());
    return both;
  };
  mark_windows(joined(last_rows(), later.first_rows()), marks);
  for (const std::uint64_t mark : later.marks) add_mark(mark, marks);
  head = of(joined(first_rows(), later.first_rows())).head;
  tail = of(joined(last_rows(), later.last_rows())).tail;
  rows += later.rows;
  digest += later.digest;
}

std::span<const std::uint64_t> Fingerprint::first_rows() const {
  return std::span(head).first(std::min<std::size_t>(rows, window));
}

std::span<const std::uint64_t> Fingerprint::last_rows() const {
  return std::span(tail).first(std::min<std::size_t>(rows, window));
}

}  // namespace shoal
