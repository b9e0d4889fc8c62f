#include <shoal/errors.hpp>
#include <shoal/io/csv_writer.hpp>
#include <shoal/io/result_folder.hpp>

#include "commands.hpp"
#include "device/clever_job.hpp"
#include "device/jobs.hpp"
#include "device/runtime.hpp"

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal assign DIR INPUT... -o FILE|- [options]

Writes a line for every input row: its number, the cluster of its nearest micro-cluster in the
result DIR, and whether it is an outlier. For a result of CLEVER, it is the row's number and region.
The columns and the scaling are those of that result.)";

/// Returns how many of the chunk's rows got no cluster.
std::int64_t write_labels(io::CsvWriter& csv, const MacroClusters& macro, std::int64_t first_row,
                          const io::Chunk& chunk, Assignments found) {
  std::int64_t unlabelled = 0;
  auto skipped = chunk.skipped.begin();
  std::size_t kept = 0;
  for (std::int64_t row = 0; row < chunk.input_rows; ++row) {
    const bool is_skipped = skipped != chunk.skipped.end() && *skipped == row;
    const int micro_cluster = is_skipped ? -1 : found.nearest[kept++];
    if (is_skipped) ++skipped;
    csv.integer(first_row + row);
    if (micro_cluster < 0) {
      csv.empty().empty();
      ++unlabelled;
    } else {
      const bool outlier = macro.is_outlier(micro_cluster, found.squared_distance[kept - 1]);
      csv.integer(macro.cluster[micro_cluster]).integer(outlier ? 1 : 0);
    }
    csv.end_row();
  }
  return unlabelled;
}

void assign_to_regions(const io::SavedRegions& model, const Arguments& inputs, io::ReadOptions read,
                       const std::string& output, const CommonOptions& common) {
  if (model.columns.empty()) {
    throw InvalidArgument("these regions come from --distances, which has none for new rows");
  }
  Console console(common.quiet);
  read.model_columns = model.columns;
  Input input(inputs, with_common(read, common), console);
  const Runtime runtime(common);

  io::OutputFile out(output);
  io::LabelWriter writer(out);
  console.begin("assigning");
  label_rows(model, input, [&](const io::RowLabels& labels) {
    writer.write(labels);
    if (output == "-") out.flush();
  });
  out.commit();
  input.warn_of_skipped(input.skipped_rows());
  console.finish(counted(input.rows(), "row"), output);
}

}  // namespace

void run_assign(const Arguments& arguments) {
  std::string output;
  io::ReadOptions read;
  CommonOptions common;
  CommandLine line(introduction, "shoal assign result new_rows.csv -o labels.csv");
  line.section("Data");
  line.option("output,o", "FILE", output, "CSV, gzipped if it ends in .gz; - for stdout");
  line.option("columns", "LIST", read.columns,
              "where the result's columns are, in its order (default: found by name)");
  add_text_options(line, read);
  if (!parse_with_common(line, arguments, common)) return;

  if (line.operands().size() < 2) throw InvalidArgument("name a result folder and an input");
  const std::string& folder = line.operands().front();
  const Arguments inputs(line.operands().begin() + 1, line.operands().end());
  require_not_input(output, inputs);
  const bool of_regions = io::holds_model(folder, io::Method::clever);
  require_not_input(output,
                    io::result_files(folder, of_regions ? io::Method::clever : io::Method::stream));
  require_free_output(output, common);
  if (of_regions)
    return assign_to_regions(io::read_clever_result(folder), inputs, read, output, common);

  Console console(common.quiet);
  const io::SavedModel model = io::read_result(folder);
  read.model_columns = model.columns;
  Input input(inputs, with_common(read, common), console);
  const auto chunk_values = static_cast<std::int64_t>(read.block_bytes / sizeof(double));
  const Runtime runtime(common, Step{1 + chunk_values / model.micro.dims,
                                     static_cast<int>(model.micro.size()), model.micro.dims});

  io::OutputFile out(output);
  io::CsvWriter(out).text("row").text("cluster").text("outlier").end_row();
  io::CsvWriter csv;
  std::int64_t unlabelled = 0;
  console.begin("assigning");
  const std::int64_t far_rows =
      assign_rows(model, input, [&](const io::Chunk& chunk, Assignments found) {
        const std::int64_t first_row = input.rows() - chunk.input_rows + 1;
        unlabelled += write_labels(csv, model.macro, first_row, chunk, found);
        out.write(csv.take_rows());
        if (output == "-") out.flush();
      });
  out.commit();

  input.warn_of_skipped(unlabelled);
  if (far_rows > 0) {
    console.warn(counted(far_rows, "row") + " lay far outside the range of the model's scaling");
  }
  console.finish(counted(input.rows(), "row"), output);
}

}  // namespace shoal::cli
