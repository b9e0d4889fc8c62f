#pragma once

#include <shoal/io/dates.hpp>
#include <shoal/io/table_reader.hpp>
#include <shoal/scaling.hpp>
#include <shoal/stream_state.hpp>
#include <shoal/time_guard.hpp>

namespace shoal::io {

/// What a stream has taken from one file.
struct TakenFile {
  std::string path;    ///< relative to the result folder
  std::string object;  ///< within an HDF5 file
  /// The file's size when it was last opened, and checksums of both ends of those bytes.
  std::int64_t bytes = 0;
  std::int64_t head_crc = 0;
  std::int64_t tail_crc = 0;
  std::int64_t rows = 0;     ///< from its start, skipped ones included
  std::uint64_t digest = 0;  ///< of those rows, as in Chunk
};

/// Finds each input in `taken`, or adds it, and returns its position there: -1 for a pipe. A file
/// is known by its bytes, even if it was renamed or has grown, and failing that by its path. Ranks
/// with inputs of their own call it together, and no two of them find the same entry.
[[nodiscard]] std::vector<int> enter_files(const std::vector<InputFile>& inputs,
                                           const std::string& folder, std::vector<TakenFile>& taken,
                                           const HostCommunicator& ranks = {});

/// All that it takes to carry on with a stream, or to answer for a window of it.
struct Checkpoint {
  std::vector<Column> columns;
  Scaling scaling;
  std::string scaling_source;  ///< as in RunReport
  /// False while no scaling was asked for, not even none.
  bool scaling_chosen = false;
  std::string label;
  std::vector<std::string> classes;  ///< at least one for each of the model's
  bool classes_overflowed = false;
  TimeColumn time;
  bool skip_bad_rows = false;
  StreamOptions stream_options;  ///< with snapshots

  std::vector<TakenFile> files;
  std::int64_t input_rows = 0;  ///< of all inputs: those of `state`, and the skipped ones
  std::int64_t skipped_rows = 0;
  std::int64_t far_rows = 0;
  TimeGuard guard;
  StreamState state;
};

}  // namespace shoal::io
