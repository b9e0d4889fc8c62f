#include "hot_spots.hpp"

#include <random>

#include "delineation.hpp"

namespace shoal::detail {
namespace {

constexpr std::size_t most_hot_spots = 100;
/// Without shuffles, the search goes on for as long as the average likelihood ratio is above this.
constexpr double least_untested_ratio = 1000;

struct Finding {
  CellSet cells;
  double statistic;  ///< of the scan that detected it
  bool is_high;
  double ratio = 0;  ///< its own log-likelihood ratio
};

/// Gives the distributions of the standard library Shoal's random numbers.
struct RandomBits {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() { return random.bits(counter, draw++); }

  Random random;
  std::uint64_t counter;
  std::uint64_t draw = 0;
};

class Finder {
 public:
  Finder(const Cells& cells, const Windows& windows, const Scanner& scanner, const Hotspot& fitness,
         Chance* chance)
      : cells_(cells),
        windows_(windows),
        scanner_(scanner),
        fitness_(fitness),
        chance_(chance),
        neighbours_(cells.neighbours()),
        records_(scanner.records()) {}

  /// `live` is the fitness that the scanner reads. It is as it was whenever shuffles are made.
  std::vector<Finding> findings(Hotspot& live) {
    Scanner::Records open = records_;
    std::vector<Tally> tallies;
    for (int c = 0; c < cells_.size(); ++c) tallies.push_back(tally_of(record_of(records_, c)));
    CellSet taken(cells_.size());
    const Delineation delineate{windows_, neighbours_, tallies, taken, live, scanner_.min_size()};
    std::vector<Finding> found;
    std::vector<double> rewards;
    for (Tally rest = fitness_.all; found.size() < most_hot_spots;) {
      live.rest = rest;
      const double statistic = scanner_.scan(open, rewards);
      if (std::isinf(statistic)) break;
      const bool is_high =
          delineate.tally_of(best_window(windows_, rewards, taken)).excess(fitness_.all) > 0;
      if (live.direction == Direction::both) {
        live.direction = is_high ? Direction::high : Direction::low;
        scanner_.scan(open, rewards);
      }
      found.push_back({delineate(rewards),
                       found.empty() ? statistic : std::min(statistic, found.back().statistic),
                       is_high});
      live = fitness_;
      if (chance_ != nullptr) chance_->settle(found.back().statistic);
      if (!stands_out(found.back())) break;
      const Tally tally = delineate.tally_of(found.back().cells);
      found.back().ratio = fitness_.ratio(tally, fitness_.all);
      rest = rest - tally;
      for (int c = 0; c < cells_.size(); ++c) {
        if (!found.back().cells[c]) continue;
        taken[c] = true;
        tallies[c] = {};
        std::fill_n(record_of(open, c), scanner_.width(), 0);
      }
    }
    live = fitness_;
    return found;
  }

  HotSpots regions_of(const std::vector<Finding>& found) {
    std::vector<int> finding_of(cells_.size(), -1);
    std::vector<int> numbers;
    for (int f = 0; f < std::ssize(found); ++f) {
      // Findings that stand out and adjoin on the same side take the number of the first of them.
      numbers.push_back(f);
      const CellSet near = surroundings_of(found[f]);
      for (int c = 0; c < cells_.size(); ++c) {
        const int other = finding_of[c];
        if (found[f].cells[c]) finding_of[c] = f;
        if (other < 0 || !near[c] || !stands_out(found[f]) ||
            found[other].is_high != found[f].is_high)
          continue;
        const auto [first, later] = std::minmax({numbers[other], numbers[f]});
        std::ranges::replace(numbers, later, first);
      }
    }
    for (int& f : finding_of) f = f < 0 ? f : numbers[f];
    HotSpots spots{{}, std::vector<int>(cells_.size())};
    for (int f = 0; f < std::ssize(found); ++f) add_region(finding_of, f, &found[f], spots);
    add_region(finding_of, -1, nullptr, spots);
    return spots;
  }

 private:
  std::int64_t* record_of(Scanner::Records& records, int cell) const {
    return scanner_.layout(records.data(), 1).of(cell);
  }
  [[nodiscard]] Tally tally_of(const std::int64_t* record) const {
    const Sums sums = scanner_.sums_of(record);
    return {sums[0], sums[1], sums.objects()};
  }
  [[nodiscard]] bool stands_out(const Finding& finding) const {
    return chance_ != nullptr ? chance_->p_value(finding.statistic) <= chance_->level()
                              : finding.statistic > std::log(least_untested_ratio);
  }

  /// Returns the cells that adjoin a finding. Where one cell says little, a gap of one or two parts
  /// nothing, so those beyond are included too.
  [[nodiscard]] CellSet surroundings_of(const Finding& finding) const {
    constexpr double telling_ratio = 2;
    constexpr int beyond_a_gap = 24;
    CellSet near = finding.cells;
    const bool cells_tell =
        finding.ratio > telling_ratio * static_cast<double>(std::ranges::count(near, true));
    for (int c = 0; c < cells_.size(); ++c) {
      if (!finding.cells[c]) continue;
      for (const int other :
           cells_tell ? neighbours_[c]
                      : least_of(cells_.distances_from(c), std::min(beyond_a_gap, cells_.size())))
        near[other] = true;
    }
    return near;
  }

  /// Adds the region of the cells with that number, if there are any. Its representative is the
  /// site that adds most to it.
  void add_region(const std::vector<int>& finding_of, int number, const Finding* finding,
                  HotSpots& spots) {
    std::vector<std::int64_t> record(scanner_.width());
    std::pair<double, std::int64_t> best(-INFINITY, 0);
    for (int c = 0; c < cells_.size(); ++c) {
      if (finding_of[c] != number) continue;
      const std::int64_t* const own = record_of(records_, c);
      std::ranges::transform(record, std::span(own, record.size()), record.begin(), std::plus{});
      const double excess = tally_of(own).excess(fitness_.all);
      best = std::max(best, {finding == nullptr ? -std::abs(excess)
                             : finding->is_high ? excess
                                                : -excess,
                             cells_.sites[c]});
      spots.region_of_cell[c] = static_cast<int>(spots.regions.size());
    }
    if (record[0] == 0) return;
    const Tally tally = tally_of(record.data());
    Region& region = spots.regions.emplace_back(
        Region{best.second, record[0], finding == nullptr ? 0 : fitness_.ratio(tally, fitness_.all),
               fitness_.describe(tally), scanner_.sums_of(record.data()).size()});
    if (chance_ != nullptr)
      region.p_value = finding == nullptr ? 1 : chance_->p_value(finding->statistic);
  }

  const Cells& cells_;
  const Windows& windows_;
  const Scanner& scanner_;
  Hotspot fitness_;
  Chance* chance_;
  std::vector<std::vector<int>> neighbours_;
  Scanner::Records records_;
};

}  // namespace

HotSpots find_hot_spots(const Cells& cells, const Windows& windows, const Scanner& scanner,
                        Hotspot& fitness, Chance* chance) {
  Finder finder(cells, windows, scanner, fitness, chance);
  if (chance != nullptr) chance->settle(-INFINITY);
  return finder.regions_of(finder.findings(fitness));
}

std::vector<double> scan_dealt_cases(const Scanner& scanner, Scanner::Records records, Tally all,
                                     std::uint64_t seed, int first, int count) {
  const CellRecords data = scanner.layout(records.data(), 1);
  const auto cells = static_cast<int>(records.size() / data.stride);
  Scanner::Records dealt(std::size_t(cells) * scanner.layout(nullptr, count).stride);
  const CellRecords replicates = scanner.layout(dealt.data(), count);
  // Cases may be fractions, so the nearest whole number of equal shares is dealt.
  const std::int64_t shares = std::llround(std::clamp(all.amount, 1.0, 1e15));
  const double per_share = all.amount / static_cast<double>(shares) * scanner.scales()[0];
  std::int64_t everyone = 0;
  for (int c = 0; c < cells; ++c) everyone += data.of(c)[2];
  for (int r = 0; r < count; ++r) {
    RandomBits bits{Random(seed), (std::uint64_t{3} << 62U) + first + r};
    std::int64_t left = shares;
    std::int64_t people = everyone;
    for (int c = 0; c < cells; ++c) {
      std::int64_t* const record = replicates.of(c, r);
      std::copy_n(data.of(c), data.width, record);
      const double chance =
          people > 0 ? static_cast<double>(record[2]) / static_cast<double>(people) : 0;
      const std::int64_t drawn = std::binomial_distribution<std::int64_t>(left, chance)(bits);
      record[1] = static_cast<std::int64_t>(static_cast<double>(drawn) * per_share);
      left -= drawn;
      people -= record[2];
    }
  }
  return scanner.scan(dealt, count);
}

}  // namespace shoal::detail
