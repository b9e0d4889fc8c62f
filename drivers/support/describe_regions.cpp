#include <algorithm>
#include <iomanip>
#include <sstream>

#include <shoal/io/messages.hpp>
#include "support/console.hpp"
#include "support/describe.hpp"

namespace shoal::cli {

std::string describe_result(const io::SavedRegions& model) {
  constexpr std::size_t most_regions = 5;
  constexpr std::size_t most_statistics = 4;
  const CleverModel& found = model.model;
  std::ostringstream out;
  out << counted(model.objects(), "point") << " in " << counted(std::ssize(found.regions), "region")
      << ", with a " << printable(model.fitness) << " fitness of " << std::setprecision(8)
      << found.fitness() << '\n'
      << "  " << counted(found.iterations(), "iteration") << ", "
      << counted(found.neighbours(), "neighbour") << ", " << model.ending() << '\n'
      << std::setprecision(4);
  const std::vector<int> ranking = model.ranking();
  for (const int r : std::span(ranking).first(std::min(most_regions, ranking.size()))) {
    const Region& region = found.regions[r];
    out << "  region " << r << ": size " << grouped(region.size) << ", reward " << region.reward;
    for (std::size_t s = 0; s < std::min(most_statistics, region.statistics.size()); ++s) {
      const double value = region.statistics[s];
      out << ", " << printable(model.statistic_names[s]) << ' ';
      if (model.statistic_names[s] != "class") {
        out << value;
      } else {
        out << excerpt(model.class_name(value));
      }
    }
    out << '\n';
  }
  return out.str();
}

}  // namespace shoal::cli
