#include <shoal/io/count_advice.hpp>

#include <shoal/io/messages.hpp>
#include <shoal/text.hpp>

namespace shoal::io {

std::optional<std::string> count_advice(const ClusterTree& tree) {
  if (tree.empty()) return {};
  const auto option = [](int clusters) { return "; try --clusters " + std::to_string(clusters); };
  if (std::ssize(tree.clusters) != tree.automatic) {
    return "by itself the data shows " + counted(tree.automatic, "cluster");
  }
  if (tree.alternative == 1) {
    return "the count is not clear: the valleys are shallow enough to be chance" + option(1);
  }
  if (tree.alternative) {
    const std::string other = counted(*tree.alternative, "cluster");
    return (tree.clear ? other + " would be a good count too"
                       : "the count is not clear: " + other + " would fit about as well") +
           option(*tree.alternative);
  }
  if (tree.automatic == 1 && !tree.divided.empty()) {
    return "no valley of density parts the rows; to divide them anyway, try --clusters 2 or more";
  }
  return {};
}

std::optional<std::string> change_advice(const StreamResult& result) {
  if (!result.recent) return {};
  return "the rows have changed over time, and the last " + grouped(result.recent->rows) +
         " form " + counted(result.recent->clusters, "cluster") +
         " of their own; --half-life T gives the clusters of now";
}

}  // namespace shoal::io
