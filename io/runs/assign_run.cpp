#include <shoal/io/assign_run.hpp>
#include <shoal/io/output_guards.hpp>
#include <shoal/row_rules.hpp>
#include <utility>

#include "results/result_folder.hpp"
#include "source/checked_reader.hpp"

namespace shoal::io {

struct AssignRun::State {
  std::string output;
  Diagnostics diagnostics;
  std::variant<StreamResult, RegionResult> result;
  std::optional<CheckedReader> reader;
  bool has_begun = false;
};

AssignRun::AssignRun(AssignRunOptions options, const Diagnostics& diagnostics)
    : state_(new State{options.output, diagnostics}) {
  const Method method =
      holds_model(options.folder, Method::clever) ? Method::clever : Method::stream;
  require_not_input(options.output, options.inputs);
  require_not_input(options.output, result_files(options.folder, method));
  require_free_output(options.output, options.may_replace);
  if (method == Method::clever) {
    state_->result.emplace<RegionResult>(load_regions(options.folder)).require_named_metric();
  } else {
    state_->result = load_clusters(options.folder);
  }
  std::visit(
      [&](const auto& result) {
        options.read.model_columns = result.columns;
        if constexpr (requires { result.missing; }) {
          if (options.read.missing.empty()) options.read.missing = result.missing;
        }
        state_->reader.emplace(options.inputs, options.read, Context{.diagnostics = diagnostics});
        state_->reader->expect_places(result.scaling.sphere);
      },
      state_->result);
}

AssignRun::~AssignRun() = default;

const std::variant<StreamResult, RegionResult>& AssignRun::result() const { return state_->result; }

std::int64_t AssignRun::write_labels(
    const std::function<Labels(std::span<const double>, int)>& label) {
  if (std::exchange(state_->has_begun, true))
    throw InvalidArgument("a run writes its labels only once");
  CheckedReader& reader = *state_->reader;
  const Diagnostics& diagnostics = state_->diagnostics;
  OutputFile out(state_->output);
  const bool with_outliers = std::holds_alternative<StreamResult>(state_->result);
  LabelWriter writer(out, with_outliers);
  std::int64_t far_rows = 0;
  diagnostics.begin(Activity::assigning);
  while (const Chunk* chunk = reader.next()) {
    const Labels labels = label(chunk->values, reader.columns());
    if (std::ssize(labels.cluster) != chunk->rows() ||
        (with_outliers && labels.outlier.size() != labels.cluster.size())) {
      throw InvalidArgument("the labels must have one entry for each row");
    }
    far_rows += labels.far_rows;
    writer.write({labels.cluster, chunk->skipped, labels.outlier});
    if (state_->output == "-") out.flush();
  }
  out.commit();
  // These can be more than the reader skipped, since scaling can take a row past max_coordinate.
  warn_of_skipped(writer.unlabelled(), reader.rows(), diagnostics);
  if (far_rows > 0) {
    diagnostics.warn(counted(far_rows, "row") +
                     " lay far outside the range of the model's scaling");
  }
  return reader.rows();
}

}  // namespace shoal::io
