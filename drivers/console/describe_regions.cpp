#include <algorithm>
#include <iomanip>
#include <sstream>

#include "console/describe.hpp"

namespace shoal::cli {

std::string describe_result(const RegionResult& result) {
  constexpr std::size_t most_regions = 5;
  constexpr std::size_t most_statistics = 4;
  const CleverModel& found = result.model;
  std::ostringstream out;
  out << counted(result.objects(), "point") << " in "
      << counted(std::ssize(found.regions), "region") << ", with a " << name_of(result.fitness)
      << " fitness of " << std::setprecision(8) << found.fitness() << '\n'
      << "  " << counted(found.iterations(), "iteration") << ", "
      << counted(found.neighbours(), "neighbour") << ", " << result.ending() << '\n'
      << std::setprecision(4);
  const std::vector<int> ranking = result.ranking();
  for (const int r : std::span(ranking).first(std::min(most_regions, ranking.size()))) {
    const Region& region = found.regions[r];
    out << "  region " << r << ": size " << grouped(region.size) << ", reward " << region.reward;
    for (std::size_t s = 0; s < std::min(most_statistics, region.statistics.size()); ++s) {
      out << ", " << printable(result.statistic_names[s]) << ' ';
      const auto name = result.class_name(region, s);
      name ? out << excerpt(*name) : out << region.statistics[s];
    }
    out << '\n';
  }
  return out.str();
}

}  // namespace shoal::cli
