#pragma once

#include <shoal/io/results.hpp>

#include "label_writer.hpp"

namespace shoal::io {

/// Writes the files of a result. The caller holds a FolderLock.
class ResultFolder {
 public:
  /// Throws at once if write() would be refused, so that no work is wasted. The check leaves
  /// nothing on disk.
  ResultFolder(std::string path, Existing existing, Method method = Method::stream);

  /// These write all files of a result. None gets its name before all are on disk, and summary.json
  /// gets its name last.
  void write(const StreamResult& result) const;
  void write(const RegionResult& result, const LabelSource& labels) const;

 private:
  void check_vacant() const;
  /// Opens the files, has `fill` write them, and commits them. They are in the order of
  /// result_files().
  void publish(const std::function<void(std::span<OutputFile, 5>)>& fill) const;

  std::string path_;
  Existing existing_;
  Method method_;
};

/// Returns the path of every file of a result, the model first.
[[nodiscard]] std::vector<std::string> result_files(const std::string& folder,
                                                    Method method = Method::stream);

}  // namespace shoal::io
