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
  bool with_scores = false;
  std::optional<ClustererState> running;
};

AssignRun::AssignRun(AssignRunOptions options, const Diagnostics& diagnostics)
    : state_(new State{options.output, diagnostics}) {
  const Method method =
      holds_model(options.folder, Method::clever) ? Method::clever : Method::stream;
  require_not_input(options.output, options.inputs);
  require_not_input(options.output, result_files(options.folder, method));
  require_free_output(options.output, options.may_replace);
  options.labels.validate();
  state_->with_scores = options.labels.score;
  if (method == Method::clever) {
    if (options.labels.score || options.labels.alarm_rate) {
      throw InvalidArgument(
          "--score and --alarm-rate need the result of a stream, and not regions");
    }
    state_->result.emplace<RegionResult>(load_regions(options.folder)).require_named_metric();
  } else if (holds_running_stream(options.folder)) {
    const ClustererState& state = state_->running.emplace(load_state(options.folder, diagnostics));
    diagnostics.note("labelling by the checkpoint of " + counted(state.rows(), "row") +
                     ", since the stream has not ended");
    state_->result = StreamResult{.columns = state.schema.columns,
                                  .scaling = state.scaling,
                                  .micro = state.stream.model,
                                  .missing = state.schema.missing};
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
        state_->reader->expect(RowRules(result.scaling));
      },
      state_->result);
}

AssignRun::~AssignRun() = default;

const std::variant<StreamResult, RegionResult>& AssignRun::result() const { return state_->result; }

const std::optional<ClustererState>& AssignRun::running() const { return state_->running; }

std::int64_t AssignRun::write_labels(
    const std::function<Labels(std::span<const double>, int)>& label) {
  if (std::exchange(state_->has_begun, true))
    throw InvalidArgument("a run writes its labels only once");
  CheckedReader& reader = *state_->reader;
  const Diagnostics& diagnostics = state_->diagnostics;
  OutputFile out(state_->output);
  const bool with_outliers = std::holds_alternative<StreamResult>(state_->result);
  std::vector<LabelWriter::Field> fields;
  if (with_outliers) fields.push_back(LabelWriter::Field::outlier);
  if (state_->with_scores) fields.push_back(LabelWriter::Field::score);
  LabelWriter writer([&](std::string_view text) { out.write(text); }, fields,
                     column_titles(reader.reader().kept_columns()));
  std::int64_t far_rows = 0;
  diagnostics.begin(Activity::assigning);
  while (const Chunk* chunk = reader.next()) {
    const Labels labels = label(chunk->values, reader.columns());
    if (std::ssize(labels.cluster) != chunk->rows() ||
        (with_outliers && labels.outlier.size() != labels.cluster.size()) ||
        (state_->with_scores && labels.score.size() != labels.cluster.size())) {
      throw InvalidArgument("the labels must have one entry for each row");
    }
    far_rows += labels.far_rows;
    writer.keep(chunk->kept);
    writer.write({labels.cluster, chunk->skipped, labels.outlier, labels.score});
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
