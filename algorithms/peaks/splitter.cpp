#include "splitter.hpp"

namespace shoal::detail {

std::vector<Bisection> Splitter::bisect(const std::vector<Group>& groups) {
  std::vector<Bisection> cuts;
  for (std::array<Group, 2>& halves : k_means_.bisect(groups)) {
    const Bisection& cut = cuts.emplace_back(Bisection{std::move(halves)});
    if (!cut.divides()) continue;
    const auto [from, to] = contact(cut.halves);
    test_.add(cut.halves[0], cut.halves[1], from, to);
  }
  const std::vector<double> found = test_.results();
  auto next = found.begin();
  for (Bisection& cut : cuts) {
    if (cut.divides()) cut.evidence = *next++;
  }
  return cuts;
}

std::vector<Group> Splitter::split_at_valleys(std::vector<Group> groups, double evidence) {
  std::vector<Group> whole;
  while (!groups.empty()) {
    std::vector<Bisection> cuts = bisect(groups);
    std::vector<Group> halves;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (cuts[g].evidence > evidence) {
        std::ranges::move(cuts[g].halves, std::back_inserter(halves));
      } else {
        whole.push_back(std::move(groups[g]));
      }
    }
    groups = std::move(halves);
  }
  return whole;
}

std::array<int, 2> Splitter::contact(const std::array<Group, 2>& halves) {
  for (int s = 0; s < 2; ++s) {
    for (const int i : halves.at(s)) side_[i] = s;
  }
  std::array<int, 2> ends = {halves[0].front(), halves[1].front()};
  double highest = -1;
  for (int s = 0; s < 2; ++s) {
    for (const int i : halves.at(s)) {
      graph_.each_link(i, [&](const Link& link) {
        if (side_[link.to] != 1 - s || link.height <= highest) return;
        highest = link.height;
        ends.at(s) = i;
        ends.at(1 - s) = link.to;
      });
    }
  }
  for (const Group& half : halves) {
    for (const int i : half) side_[i] = -1;
  }
  return ends;
}

}  // namespace shoal::detail
