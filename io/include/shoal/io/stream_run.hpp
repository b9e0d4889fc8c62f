#pragma once

#include <memory>
#include <shoal/io/results.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/row_sink.hpp>

namespace shoal::io {

/// Says what a resumed run does with an input that holds rows which the stream has taken, other
/// than as its unchanged beginning.
enum class Overlap : std::uint8_t {
  refuse,
  skip,  ///< go on after the last of those rows
  take   ///< add all its rows as new ones; a pipe is then not checked at all
};

constexpr auto names_of(Overlap /*any*/) {
  using enum Overlap;
  return std::to_array<EnumName<Overlap>>({{refuse, "refuse"}, {skip, "skip"}, {take, "take"}});
}

struct StreamRunOptions {
  /// Each is a path, "file.h5:/dataset", or "-" for stdin.
  std::vector<std::string> inputs;
  /// The folder for the store and the result.
  std::string folder;
  Existing existing = Existing::refuse;
  ReadOptions read;
  /// The files cover the same times side by side, and do not follow each other.
  bool merge_by_time = false;
  /// A table to fit the scaling to, in place of the input.
  std::string ranges;
  /// The seconds between checkpoints. Without it, they grow from 1 to 60 as the run ages.
  std::optional<double> checkpoint_every;
  /// Prints `row,micro_cluster,absorbed` on stdout for each row as it arrives.
  bool print_rows = false;
  Overlap overlap = Overlap::refuse;
  /// These durations were given without a unit, and so count in plain_duration_unit().
  std::vector<std::optional<double> StreamClustererOptions::*> plain_durations;
  /// Prints `row,cluster,score,outlier` and the kept columns on stdout, as StreamClusterer::watch()
  /// gives them, for each row as it arrives.
  bool watch = false;
};

/// The side of `shoal stream` that touches files. It takes a StreamClusterer through its inputs
/// with checkpoints, and passes over the rows that an earlier run took.
///
///   shoal::io::StreamRun run({.inputs = {"log.csv.gz"}, .folder = "result"});
///   shoal::StreamClusterer clusterer(exec, run.setup(), {});
///   run.feed(clusterer.sink());
///   shoal::StreamResult result = clusterer.clusters();
///   run.save(result);
///
/// With several ranks in the Context, all make each call together.
class StreamRun {
 public:
  /// Locks the folder, loads the checkpoint to resume, and reads enough to settle the columns.
  explicit StreamRun(StreamRunOptions options, const StreamClustererOptions& clusterer = {},
                     const Context& context = {});
  ~StreamRun();

  /// Returns what the clusterer must be made from.
  [[nodiscard]] const StreamSetup& setup() const;

  /// Gives the sink all rows, and leaves a checkpoint of them. If the rows end early, at a bad row
  /// or an interruption, it saves a checkpoint of those before and throws an Error. Call it once.
  /// Only a pipe that is interrupted ends like any other input, since nothing else may ever end it.
  void feed(RowSink& sink);
  /// Returns the message for such a pipe, once feed() has returned.
  [[nodiscard]] const std::optional<std::string>& interruption() const;

  /// Adds the files and the times of this run to `result.run`, and writes the result, which must
  /// be that of the rows that feed() gave.
  void save(StreamResult& result) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace shoal::io
