#pragma once

#include <shoal/io/results.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/object_table.hpp>
#include <shoal/stopwatch.hpp>

namespace shoal::io {

struct RegionRunOptions {
  /// Each is a path, "file.h5:/dataset", or "-" for stdin.
  std::vector<std::string> inputs;
  /// A file with a square matrix of distances, in place of coordinates.
  std::string distances;
  /// The folder for the result.
  std::string folder;
  /// To resume a search, give its result to RegionFinder::resume(), and `replace` here.
  Existing existing = Existing::refuse;
  ReadOptions read;
  /// The seconds between checkpoints. Without it, they grow from 1 to 60 as the search ages.
  std::optional<double> checkpoint_every;
  /// These two name the columns for hot spots of cases, and go together.
  std::string cases;
  std::string population;

  /// Takes over the columns and the matrix that an earlier search was given.
  void read_like(const RegionResult& earlier);
};

/// Returns what RegionFinder::resume() needs from a folder: the checkpoint of a search that saved
/// no result, or else the result, if there is one. All ranks call it together, and throw unless
/// they see the same.
[[nodiscard]] std::optional<RegionResult> load_earlier_regions(const std::string& folder,
                                                               const HostCommunicator& ranks = {});

/// The side of `shoal clever` that touches files. With several ranks in the Context, all make each
/// call together.
class RegionRun {
 public:
  /// Checks the options, and locks the folder.
  explicit RegionRun(RegionRunOptions options, const RegionFinderOptions& finder = {},
                     const Context& context = {});

  /// Returns this rank's share of the objects, for RegionFinder::find_in_table().
  [[nodiscard]] ObjectTable read();

  /// Returns checkpoints for RegionFinder::keep(), which go to a file of their own in the folder.
  /// This object must outlive the search.
  [[nodiscard]] Checkpoints<RegionResult> checkpoints() const;

  /// Adds the files and the times of this run to the result, writes it, and removes the checkpoint.
  void save(RegionResult& result) const;

 private:
  [[nodiscard]] ColumnRequest request() const;

  RegionRunOptions given_;
  RegionRunOptions options_;  ///< with all columns that the search needs
  RegionFinderOptions finder_;
  Context context_;
  ResultWriter writer_;
  Stopwatch age_;
  double read_seconds_ = 0;
};

}  // namespace shoal::io
