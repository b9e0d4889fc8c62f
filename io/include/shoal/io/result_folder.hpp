#pragma once

#include <shoal/io/run_report.hpp>
#include <shoal/io/saved_model.hpp>
#include <string>

namespace shoal::io {

/// What to do about an earlier result.
enum class Existing : std::uint8_t { refuse, replace };

/// The folder of a stream's result: summary.json, micro_clusters.csv, clusters.csv and the model.
class ResultFolder {
 public:
  /// Throws now, before any work, if write() would be refused. It leaves nothing behind.
  ResultFolder(std::string path, Existing existing);

  /// No file gets its name before all are on disk, and summary.json gets its name last.
  void write(const SavedModel& model, const RunReport& report) const;

 private:
  void check_vacant() const;

  std::string path_;
  Existing existing_;
};

/// The path of every file of a result.
[[nodiscard]] std::vector<std::string> result_files(const std::string& folder);

/// The model in a result folder.
[[nodiscard]] SavedModel read_result(const std::string& folder);

}  // namespace shoal::io
