#include <shoal/region_result.hpp>

#include <shoal/io/option_names.hpp>
#include "model_file.hpp"
#include "region_checkpoint.hpp"
#include "reports.hpp"

namespace shoal::io {
namespace {

constexpr Format format = {"shoal clever model", 2};
constexpr Format checkpoint_format = {"shoal clever checkpoint", 2};

/// A checkpoint has the layout of a model, but is valid without regions.
struct Checkpoint : RegionResult {
  void validate() const { validate_checkpoint(); }
};

/// Holds a result's value columns, regions and runs as the file stores them, with one array for
/// each field.
struct Arrays {
  std::vector<std::string> value_names;
  std::vector<int> value_numbers;
  std::vector<std::int64_t> representative, size;
  std::vector<double> reward, statistics, weight, p_value;
  std::vector<std::int64_t> run_regions, run_length, run_neighbours, run_representatives;
  std::vector<std::uint8_t> run_state;
  std::vector<double> run_history;
};

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

Arrays arrays_of(const RegionResult& result) {
  Arrays a;
  for (const Column& column : result.values) {
    a.value_names.push_back(column.name);
    a.value_numbers.push_back(column.number);
  }
  for (const Region& region : result.model.regions) {
    a.representative.push_back(region.representative);
    a.size.push_back(region.size);
    a.reward.push_back(region.reward);
    if (result.is_weighted) a.weight.push_back(region.weight);
    if (region.p_value) a.p_value.push_back(*region.p_value);
    append(a.statistics, region.statistics);
  }
  for (const CleverRun& run : result.model.runs) {
    a.run_regions.push_back(std::ssize(run.representatives));
    a.run_length.push_back(std::ssize(run.history));
    a.run_neighbours.push_back(run.neighbours);
    a.run_state.push_back(static_cast<std::uint8_t>(run.state));
    append(a.run_representatives, run.representatives);
    append(a.run_history, run.history);
  }
  return a;
}

void require(bool holds) {
  if (!holds) throw DataError("its regions, runs and columns do not fit each other");
}

/// Removes and returns the first `count` elements of `rest`.
template <class T>
std::vector<T> take(std::span<const T>& rest, std::size_t count) {
  require(count <= rest.size());
  const auto front = rest.first(count);
  rest = rest.subspan(count);
  return {front.begin(), front.end()};
}

void restore_arrays(const Arrays& a, RegionResult& result) {
  require(a.value_numbers.size() == a.value_names.size() && a.size.size() == a.reward.size() &&
          a.representative.size() == a.reward.size() &&
          a.run_regions.size() == a.run_state.size() && a.run_length.size() == a.run_state.size() &&
          a.run_neighbours.size() == a.run_state.size());
  result.is_weighted = !a.weight.empty();
  require(!result.is_weighted || a.weight.size() == a.size.size());
  require(a.p_value.empty() || a.p_value.size() == a.size.size());
  for (std::size_t k = 0; k < a.value_names.size(); ++k) {
    result.values.push_back({a.value_names[k], a.value_numbers[k]});
  }
  std::span statistics(a.statistics);
  for (std::size_t r = 0; r < a.reward.size(); ++r) {
    result.model.regions.push_back(
        {a.representative[r], a.size[r], a.reward[r],
         take(statistics, result.statistic_names.size()),
         result.is_weighted ? a.weight[r] : static_cast<double>(a.size[r])});
    if (!a.p_value.empty()) result.model.regions.back().p_value = a.p_value[r];
  }
  // In format 1 the sites are the representatives, in the order of the regions.
  if (result.sites.regions.empty()) {
    result.sites.points = result.points;
    for (int r = 0; r < std::ssize(a.reward); ++r) result.sites.regions.push_back(r);
  }
  std::span representatives(a.run_representatives);
  std::span history(a.run_history);
  for (std::size_t r = 0; r < a.run_state.size(); ++r) {
    result.model.runs.push_back({take(representatives, a.run_regions[r]),
                                 take(history, a.run_length[r]), a.run_neighbours[r],
                                 static_cast<CleverRun::State>(a.run_state[r])});
  }
}

/// Writes or reads the parts that format 1 lacks.
void transfer_findings(auto& file, auto& result, auto& a) {
  constexpr bool reads = !std::is_const_v<std::remove_reference_t<decltype(result)>>;
  const auto text = [&](const char* name, std::string& value) { file.value(name, value); };
  file.enter("findings");
  file.value("evolve", result.options.evolve);
  file.value("shuffles", result.shuffles);
  file.value("baseline", result.baseline);
  visit_by_name("hotspot_model", result.hotspot_model, text);
  Direction direction = result.direction.value_or(Direction::high);
  visit_by_name("direction", direction, text);
  if constexpr (reads) {
    if (result.fitness == FitnessKind::hotspot) result.direction = direction;
  }
  file.array("weight", a.weight);
  file.array("p_value", a.p_value);
  file.array("centroid", result.centroids, result.centroids.empty() ? 0 : a.reward.size());
  file.array("site_region", result.sites.regions);
  file.array("site_point", result.sites.points, result.sites.regions.size());
}

/// Writes or reads the whole file, so that its layout is stated only once.
void transfer(auto& file, auto& result, auto& flat, int version, auto& a) {
  transfer_columns(file, result.classes, result.scaling, flat);

  file.enter("values");
  file.array("name", a.value_names);
  file.array("number", a.value_numbers);

  file.enter("options");
  for_each_clever_option(result, [&](const char* name, auto& option) { file.value(name, option); });
  // These texts are stored as an array, because an HDF5 attribute cannot be long.
  auto& request = result.request;
  const std::array texts = {&request.columns,    &request.values,     &request.label,
                            &request.distances,  &request.weight,     &request.keep,
                            &request.cases,      &request.population, &result.expression,
                            &result.class_sought};
  std::vector<std::string> lists;
  for (const std::string* text : texts) lists.push_back(*text);
  file.array("as_given", lists);
  if constexpr (!std::is_const_v<std::remove_reference_t<decltype(result)>>) {
    for (std::size_t i = 0; i < std::min(lists.size(), texts.size()); ++i) *texts[i] = lists[i];
  }

  file.enter("regions");
  file.array("object", a.representative);
  file.array("input_row", result.input_rows);
  file.array("size", a.size);
  file.array("reward", a.reward);
  file.array("statistic_name", result.statistic_names);
  file.array("statistics", a.statistics, a.reward.size());
  file.array("point", result.points, a.reward.size());

  file.enter("runs");
  file.value("best", result.model.best_run);
  file.value("interrupted", result.model.interrupted);
  file.array("state", a.run_state);
  file.array("neighbours", a.run_neighbours);
  file.array("regions", a.run_regions);
  file.array("objects", a.run_representatives);
  file.array("length", a.run_length);
  file.array("fitness", a.run_history);
  if (version > 1) transfer_findings(file, result, a);
}

}  // namespace

void write_model(const RegionResult& result, const OutputFile& out, const std::string& name) {
  const Arrays arrays = arrays_of(result);
  write_model_file(result, format, out, name, [&](auto& file, auto& flat, int version) {
    transfer(file, result, flat, version, arrays);
  });
}

RegionResult read_region_model(const std::string& path) {
  Arrays arrays;
  return read_model_file<RegionResult>(
      path, format, [&](auto&... parts) { transfer(parts..., arrays); },
      [&](RegionResult& result) { restore_arrays(arrays, result); });
}

void write_region_checkpoint(const RegionResult& search, const std::string& path) {
  const Arrays arrays = arrays_of(search);
  OutputFile out(path);
  write_model_file(
      Checkpoint{search}, checkpoint_format, out, path,
      [&](auto& file, auto& flat, int version) { transfer(file, search, flat, version, arrays); });
  out.commit();
}

RegionResult read_region_checkpoint(const std::string& path) {
  Arrays arrays;
  return read_model_file<Checkpoint>(
      path, checkpoint_format, [&](auto&... parts) { transfer(parts..., arrays); },
      [&](RegionResult& search) { restore_arrays(arrays, search); });
}

}  // namespace shoal::io
