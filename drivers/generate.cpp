#include <shoal/enum_names.hpp>
#include <shoal/generate.hpp>
#include <shoal/io/output_guards.hpp>
#include <shoal/io/table_writer.hpp>

#include "commands.hpp"
#include "console/console.hpp"
#include "process/start_runtime.hpp"

namespace shoal::cli {
namespace {

constexpr int max_dims = io::max_columns - 1;  // so that the table can be read, with its label

constexpr const char* introduction = R"(usage: shoal generate KIND -o FILE|- [options]

Makes synthetic rows, with the columns x1, x2, ... and label. KIND is one of
  gaussians   round Gaussians, with means uniform in the unit cube
  drift       the same, and rows from a source that moves on to new places
  shapes      a spiral, a ring, a crescent, a bar, a blob, a wave and a cross, in noise
  ovals       evenly filled ellipses)";

void require_kind(const CommandLine& line, const std::string& option, bool applies) {
  if (line.was_given(option) && !applies) {
    throw InvalidArgument("--" + option + " does not apply to " + line.operands().front());
  }
}

}  // namespace

void run_generate(const Arguments& arguments) {
  std::string output;
  std::int64_t points = 100'000;
  int dims = 2;
  GenerateOptions options;
  CommonOptions common;
  CommandLine line(introduction, "shoal generate gaussians --points 1e6 --dims 8 -o blobs.npy");
  line.section("Data");
  line.option("output,o", "FILE", output, "CSV, or by its ending .gz, .npy or .h5; - for stdout");
  line.option("points", "N", points, "rows");
  line.option("dims", "D", dims, "gaussians, drift: dimensions");
  line.option("clusters", "K", options.clusters, "clusters (default 20; 7 shapes; 10 ovals)");
  line.option("sigma", "S", options.sigma, "gaussians, drift: deviation of each coordinate");
  line.option("absorption", "A", options.absorption, "drift: share of rows from known places");
  line.option("noise", "F", options.noise, "shapes: share of rows that are uniform noise");
  if (!parse_with_common(line, arguments, common)) return;

  if (line.operands().size() != 1) throw InvalidArgument("name one kind of data; see --help");
  options.kind = named<DataKind>(line.operands().front());
  options.seed = common.seed;
  options.validate(dims);
  require_kind(line, "sigma",
               options.kind == DataKind::gaussians || options.kind == DataKind::drift);
  require_kind(line, "absorption", options.kind == DataKind::drift);
  require_kind(line, "noise", options.kind == DataKind::shapes);
  if (points < 1) throw InvalidArgument("--points must be at least 1");
  if (dims > max_dims) throw InvalidArgument("--dims must be at most " + grouped(max_dims));
  io::require_free_output(output, common.force);

  Console console(common.quiet);
  const auto runtime = start_runtime(common);
  io::TableShape shape = {.columns = {}, .rows = points, .negative_label = "noise"};
  for (int k = 1; k <= dims; ++k) shape.columns.push_back('x' + std::to_string(k));
  io::TableWriter table(output, shape, common.threads.value_or(0));
  std::int64_t written = 0;
  console.diagnostics().begin(Activity::generating);
  generate_blocks(ExecutionSpace(), options, dims, points,
                  [&](std::span<const double> values, std::span<const int> labels) {
                    table.write(values, labels);
                    written += std::ssize(labels);
                    console.diagnostics().progress(
                        written, static_cast<double>(written) / static_cast<double>(points));
                  });
  table.commit();
  console.finish(counted(points, "row"), output);
}

}  // namespace shoal::cli
