#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "console/describe.hpp"

namespace shoal::cli {
namespace {

void describe_region(const RegionResult& result, int number, std::ostream& out) {
  constexpr std::size_t most_statistics = 4;
  constexpr std::size_t most_columns = 3;
  const Region& region = result.model.regions[number];
  out << "  region " << number << ": size " << grouped(region.size) << ", reward " << region.reward;
  for (std::size_t s = 0; s < std::min(most_statistics, region.statistics.size()); ++s) {
    if (std::isnan(region.statistics[s])) continue;
    out << ", " << printable(result.statistic_names[s]) << ' ';
    const auto name = result.class_name(region, s);
    name ? out << excerpt(*name) : out << region.statistics[s];
  }
  if (result.shuffles > 0) out << ", p " << *region.p_value;
  const std::size_t columns =
      result.centroids.empty() || result.columns.size() > most_columns ? 0 : result.columns.size();
  for (std::size_t k = 0; k < columns; ++k)
    out << (k == 0 ? ", around " : " ") << result.centroids[number * columns + k];
  out << '\n';
}

}  // namespace

std::string describe_result(const RegionResult& result) {
  constexpr std::size_t most_regions = 5;
  const CleverModel& found = result.model;
  std::ostringstream out;
  const std::string_view fitness = name_of(result.fitness);
  out << counted(result.objects(), "point") << " in "
      << counted(std::ssize(found.regions), "region")
      << (fitness[0] == 'e' ? ", with an " : ", with a ") << fitness << " fitness of "
      << std::setprecision(8) << found.fitness() << '\n'
      << std::setprecision(4);
  if (result.fitness != FitnessKind::hotspot) {
    out << "  " << counted(found.iterations(), "iteration") << ", "
        << counted(found.neighbours(), "neighbour") << ", " << result.ending() << '\n';
  }
  for (const std::string& sentence : {result.aim(), result.verdict()}) {
    if (!sentence.empty()) out << "  " << sentence << '\n';
  }
  std::vector<int> shown = result.ranking();
  if (result.shuffles > 0)
    std::erase_if(shown, [&](int r) { return !found.regions[r].stands_out(); });
  // If none stands out, the best one shows how far it is from doing so.
  if (shown.empty()) shown = {result.ranking().front()};
  for (const int r : std::span(shown).first(std::min(most_regions, shown.size())))
    describe_region(result, r, out);
  return out.str();
}

}  // namespace shoal::cli
