#pragma once

#include <shoal/io/object_sample.hpp>
#include <shoal/io/run_report.hpp>
#include <shoal/io/saved_model.hpp>
#include <shoal/io/saved_regions.hpp>
#include <string>

namespace shoal::io {

/// What to do about an earlier result.
enum class Existing : std::uint8_t { refuse, replace };

enum class Method : std::uint8_t { stream, clever };

/// The folder of a result: the model, two tables, report.html and summary.json.
class ResultFolder {
 public:
  /// Throws now, before any work, if write() would be refused. It leaves nothing behind.
  ResultFolder(std::string path, Existing existing, Method method = Method::stream);

  /// No file gets its name before all are on disk, and summary.json gets its name last.
  void write(const SavedModel& model, const RunReport& report) const;
  void write(const SavedRegions& model, const LabelSource& labels, const ObjectSample& sample,
             const RunReport& report) const;

 private:
  void check_vacant() const;
  /// `fill` gets the files in the order of result_files().
  void publish(const std::function<void(std::span<OutputFile, 5>)>& fill) const;

  std::string path_;
  Existing existing_;
  Method method_;
};

/// The path of every file of a result.
[[nodiscard]] std::vector<std::string> result_files(const std::string& folder,
                                                    Method method = Method::stream);

/// Whether the folder holds the model of that method.
[[nodiscard]] bool holds_model(const std::string& folder, Method method);

/// The model in a result folder.
[[nodiscard]] SavedModel read_result(const std::string& folder);
[[nodiscard]] SavedRegions read_clever_result(const std::string& folder);

}  // namespace shoal::io
