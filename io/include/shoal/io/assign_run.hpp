#pragma once

#include <functional>
#include <memory>
#include <shoal/io/results.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/labels.hpp>
#include <variant>

namespace shoal::io {

struct AssignRunOptions {
  /// The folder of the result whose clusters or regions label the rows.
  std::string folder;
  /// Each is a path, "file.h5:/dataset", or "-" for stdin.
  std::vector<std::string> inputs;
  /// A CSV file, which is gzipped if it ends in .gz, or "-" for stdout.
  std::string output;
  bool may_replace = false;
  /// The result's columns are found by name, unless `columns` says where they are.
  ReadOptions read;
  AssignOptions labels;
};

/// The side of `shoal assign` that touches files.
class AssignRun {
 public:
  /// Checks the output, loads the result, and reads enough to find its columns in the input.
  explicit AssignRun(AssignRunOptions options, const Diagnostics& diagnostics = {});
  ~AssignRun();

  [[nodiscard]] const std::variant<StreamResult, RegionResult>& result() const;
  /// Returns the checkpoint of a stream that is still running, or has stopped without a result. The
  /// rows are to be labelled by its clusters, and result() has only its columns and micro-clusters.
  [[nodiscard]] const std::optional<ClustererState>& running() const;

  /// Writes a line for every input row, and returns their number. `label` is given row-major values
  /// and the number of their columns, and does what an Assigner of the result does. Call it once.
  std::int64_t write_labels(const std::function<Labels(std::span<const double>, int)>& label);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace shoal::io
