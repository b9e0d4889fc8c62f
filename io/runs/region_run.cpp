#include <shoal/each_rank.hpp>
#include <shoal/io/region_run.hpp>

#include "input_files.hpp"
#include "source/read_objects.hpp"

namespace shoal::io {
namespace {

ObjectParts parts_of(const RegionRunOptions& options) {
  return {!options.read.values.empty(), !options.read.label.empty(), !options.distances.empty()};
}

RegionRunOptions checked(RegionRunOptions options, const RegionFinderOptions& finder) {
  const ObjectParts parts = parts_of(options);
  const bool reads_columns = !parts.distances || parts.labels || parts.values;
  if (options.inputs.empty() && reads_columns) {
    throw InvalidArgument("name an input file, or - for stdin");
  }
  if (parts.distances && !options.read.columns.empty()) {
    throw InvalidArgument("--distances takes the place of --columns, --metric and --normalize");
  }
  if (!options.inputs.empty() && !reads_columns) {
    throw InvalidArgument("beside --distances, an input serves only --label and --values");
  }
  finder.validate(parts);
  if (parts.distances) options.read.unlisted = Unlisted::none;
  options.read.skip_bad_rows = options.read.skip_bad_rows || finder.skip_bad_rows;
  return options;
}

std::vector<std::string> all_inputs(const RegionRunOptions& options) {
  std::vector<std::string> paths = options.inputs;
  paths.push_back(options.distances);
  return paths;
}

}  // namespace

void RegionRunOptions::read_like(const RegionResult& earlier) {
  read.columns = earlier.request.columns;
  read.values = earlier.request.values;
  read.label = earlier.request.label;
  distances = earlier.request.distances;
}

std::optional<RegionResult> load_earlier_regions(const std::string& folder,
                                                 const HostCommunicator& ranks) {
  std::optional<RegionResult> earlier;
  on_each_rank(ranks, [&] {
    if (holds_model(folder, Method::clever)) earlier = load_regions(folder);
  });
  const std::int64_t work = earlier ? earlier->model.neighbours() : -1;
  if (ranks.min_of(work) != ranks.max_of(work)) {
    throw IoError("the ranks see different results in " + folder);
  }
  return earlier;
}

RegionRun::RegionRun(RegionRunOptions options, const RegionFinderOptions& finder,
                     const Context& context)
    : options_(checked(std::move(options), finder)),
      finder_(finder),
      context_(context),
      writer_(options_.folder, options_.existing, Method::clever, all_inputs(options_),
              context.ranks) {}

ObjectTable RegionRun::read() {
  const Stopwatch watch;
  const ObjectParts parts = parts_of(options_);
  ObjectTable table =
      read_objects({options_, parts, finder_.metric, finder_.spread_for(parts), context_});
  read_seconds_ = watch.seconds();
  return table;
}

void RegionRun::save(RegionResult& result) const {
  const ReadOptions& read = options_.read;
  result.request = {read.columns, read.values, read.label, options_.distances};
  result.run.files = input_files(options_.inputs, read);
  result.run.label = read.label;
  result.run.skip_bad_rows = read.skip_bad_rows;
  result.run.seconds.read = read_seconds_;
  result.run.seconds.total = age_.seconds();
  writer_.save(result);
}

}  // namespace shoal::io
