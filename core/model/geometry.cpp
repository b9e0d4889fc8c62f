#include <algorithm>
#include <shoal/errors.hpp>
#include <shoal/geometry.hpp>
#include <shoal/text.hpp>
#include <sstream>

namespace shoal {
namespace {

/// Returns "lat" for "Pickup_Lat (deg)". Only the last word counts, since in "lat_error" and
/// "long_term" the word names something else.
std::string last_word(const std::string& name) {
  std::string letters = folded(name);
  std::ranges::replace_if(
      letters, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  std::istringstream words(letters);
  std::string last;
  for (std::string word; words >> word;) {
    if (word != "deg" && word != "degrees" && word != "dd") last = word;
  }
  return last;
}

}  // namespace

std::optional<Sphere> find_sphere(const std::vector<Column>& columns,
                                  std::optional<MetricKind> metric,
                                  const Diagnostics& diagnostics) {
  if (metric && metric != MetricKind::haversine) return {};
  std::vector<int> latitudes;
  std::vector<int> longitudes;
  for (int k = 0; k < std::ssize(columns); ++k) {
    const std::string word = last_word(columns[k].name);
    if (word == "lat" || word.ends_with("latitude")) latitudes.push_back(k);
    if (word == "lon" || word == "long" || word == "lng" || word.ends_with("longitude")) {
      longitudes.push_back(k);
    }
  }

  Sphere sphere;
  if (latitudes.size() == 1 && longitudes.size() == 1) {
    sphere = {latitudes.front(), longitudes.front()};
  } else if (!latitudes.empty() && !longitudes.empty()) {
    throw InvalidArgument(
        "the columns name more than one latitude or longitude: keep one pair with --columns, or "
        "take all as plain numbers with --metric euclidean");
  } else if (!metric) {
    return {};
  } else if (columns.size() != 2) {
    throw InvalidArgument(
        "--metric haversine needs columns named latitude and longitude, or just two columns");
  } else if (latitudes == std::vector{1} || longitudes == std::vector{0}) {
    sphere = {1, 0};
  }
  diagnostics.note("taking " + column_title(columns[sphere.latitude]) + " and " +
                   column_title(columns[sphere.longitude]) + " as places on the globe");
  return sphere;
}

}  // namespace shoal
