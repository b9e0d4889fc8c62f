#pragma once

#include <deque>
#include <shoal/io/results.hpp>

#include "label_writer.hpp"
#include "replacement.hpp"

namespace shoal::io {

/// Writes the files of a result. The caller holds a FolderLock.
class ResultFolder {
 public:
  /// Throws at once if write() would be refused, so that no work is wasted. The check leaves
  /// nothing on disk.
  ResultFolder(std::string path, Existing existing, Method method = Method::stream);

  /// These write all files of a result. They replace an earlier one all together, or not at all.
  void write(const StreamResult& result) const;
  void write(const RegionResult& result, const LabelSource& labels) const;
  void write(const RegionFiles& stored) const;
  /// Tells whether a whole result waits for its real names, since write() has failed at the last.
  [[nodiscard]] bool is_staged() const;

 private:
  void check_vacant() const;
  /// Opens the files, has `fill` write them, and commits them. They are in the order of
  /// result_files().
  void publish(const std::function<void(std::deque<OutputFile>&)>& fill) const;

  std::string path_;
  Existing existing_;
  Method method_;
};

}  // namespace shoal::io
