#include <unistd.h>

#include <filesystem>
#include <shoal/errors.hpp>
#include <shoal/io/result_folder.hpp>

#include "reports.hpp"
#include "text.hpp"

namespace shoal::io {
namespace {

namespace fs = std::filesystem;

struct Paths {
  explicit Paths(const fs::path& folder)
      : model(folder / "snapshots" / "final.h5"),
        micro_clusters(folder / "micro_clusters.csv"),
        clusters(folder / "clusters.csv"),
        summary(folder / "summary.json") {}

  std::string model, micro_clusters, clusters, summary;
};

fs::file_type type_of(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type();
}

bool is_file(const fs::path& path) { return type_of(path) == fs::file_type::regular; }

/// Makes the folders above a file. Those that it made go again with it, unless they hold something.
class Parents {
 public:
  explicit Parents(const fs::path& file) {
    for (fs::path folder = file.parent_path();
         !folder.empty() && type_of(folder) == fs::file_type::not_found;
         folder = folder.parent_path()) {
      made_.push_back(folder);
    }
    fs::create_directories(file.parent_path(), error_);
  }
  Parents(const Parents&) = delete;
  Parents& operator=(const Parents&) = delete;
  ~Parents() {
    for (const fs::path& folder : made_) ::rmdir(folder.c_str());
  }

  void require_made(const std::string& folder) const {
    if (error_) throw IoError("cannot write in " + printable(folder) + ": " + error_.message());
  }

 private:
  std::vector<fs::path> made_;
  std::error_code error_;
};

}  // namespace

ResultFolder::ResultFolder(std::string path, Existing existing)
    : path_(std::move(path)), existing_(existing) {
  if (path_.empty() || path_ == "-") throw InvalidArgument("the output must name a folder");
  check_vacant();
  const Paths paths(path_);
  const Parents parents(paths.model);
  parents.require_made(path_);
  for (const std::string& file : {paths.model, paths.summary}) const OutputFile trial(file);
}

std::vector<std::string> result_files(const std::string& folder) {
  const Paths paths(folder);
  return {paths.model, paths.micro_clusters, paths.clusters, paths.summary};
}

void ResultFolder::check_vacant() const {
  if (is_file(path_)) throw InvalidArgument(printable(path_) + " is a file, not a folder");
  const Paths paths(path_);
  const bool holds_result =
      is_file(paths.model) || (is_file(paths.summary) && is_summary(paths.summary));
  if (holds_result && existing_ == Existing::refuse) {
    throw InvalidArgument(printable(path_) + " holds a result already; --force replaces it");
  }
  for (const std::string& file : result_files(path_)) {
    const fs::file_type type = type_of(file);
    const bool absent = type == fs::file_type::not_found || type == fs::file_type::none;
    if (!absent && !(holds_result && type == fs::file_type::regular)) {
      throw InvalidArgument(printable(file) +
                            " is in the way, and Shoal did not write it; choose another folder");
    }
  }
}

void ResultFolder::write(const SavedModel& model, const RunReport& report) const {
  check_vacant();
  const Paths paths(path_);
  const Parents parents(paths.model);
  parents.require_made(path_);
  OutputFile snapshot(paths.model);
  OutputFile micro_clusters(paths.micro_clusters);
  OutputFile clusters(paths.clusters);
  OutputFile summary(paths.summary);
  write_model(model, snapshot, paths.model);
  write_micro_clusters(model, micro_clusters);
  write_clusters(model, clusters);
  write_summary(model, report, summary);

  const auto outputs = {&snapshot, &micro_clusters, &clusters, &summary};
  for (OutputFile* out : outputs) out->seal();
  // A kill between the renames must not leave the old summary to vouch for a mix of files.
  if (is_file(paths.summary) && ::unlink(paths.summary.c_str()) != 0) {
    fail_with_errno("cannot replace " + printable(paths.summary));
  }
  for (OutputFile* out : outputs) out->commit();
}

SavedModel read_result(const std::string& folder) {
  const std::string path = Paths(folder).model;
  if (type_of(path) == fs::file_type::not_found) {
    throw IoError(printable(folder) + " holds no result of `shoal stream`: there is no " +
                  printable(path));
  }
  return read_model(path);
}

}  // namespace shoal::io
