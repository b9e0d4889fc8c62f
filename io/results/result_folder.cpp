#include "result_folder.hpp"

#include <filesystem>
#include <fstream>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>
#include "parents.hpp"
#include "reports.hpp"

namespace shoal::io {
namespace {

namespace fs = std::filesystem;

struct Paths {
  Paths(const std::string& folder, Method method) : Paths(result_files(folder, method)) {}
  explicit Paths(const std::vector<std::string>& files) : model(files[0]), summary(files.back()) {}

  std::string model, summary;
};

fs::file_type type_of(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type();
}

bool is_file(const fs::path& path) { return type_of(path) == fs::file_type::regular; }

}  // namespace

ResultFolder::ResultFolder(std::string path, Existing existing, Method method)
    : path_(std::move(path)), existing_(existing), method_(method) {
  if (path_.empty() || path_ == "-") throw InvalidArgument("the output must name a folder");
  check_vacant();
  const Paths paths(path_, method_);
  const Parents parents(paths.model);
  parents.require_made(path_);
  for (const std::string& file : {paths.model, paths.summary}) const OutputFile trial(file);
}

bool ResultFolder::is_staged() const { return is_file(staged_path(Paths(path_, method_).summary)); }

bool holds_model(const std::string& folder, Method method) {
  await_replacement(folder);
  return is_file(Paths(folder, method).model);
}

void ResultFolder::check_vacant() const {
  if (is_file(path_)) throw InvalidArgument(printable(path_) + " is a file, not a folder");
  if (holds_model(path_, method_ == Method::stream ? Method::clever : Method::stream)) {
    throw InvalidArgument(printable(path_) +
                          " holds another method's result; choose another folder");
  }
  const Paths paths(path_, method_);
  const bool holds_result =
      is_file(paths.model) || (is_file(paths.summary) && is_summary(paths.summary));
  if (holds_result && existing_ == Existing::refuse) {
    throw InvalidArgument(printable(path_) + " holds a result already; --force replaces it");
  }
  for (const std::string& file : result_files(path_, method_)) {
    const fs::file_type type = type_of(file);
    const bool absent = type == fs::file_type::not_found || type == fs::file_type::none;
    if (!absent && !(holds_result && type == fs::file_type::regular)) {
      throw InvalidArgument(printable(file) +
                            " is in the way, and Shoal did not write it; choose another folder");
    }
  }
}

void ResultFolder::write(const StreamResult& result) const {
  publish([&](std::deque<OutputFile>& files) {
    write_model(result, files[0], Paths(path_, method_).model);
    write_micro_clusters(result, files[1]);
    write_clusters(result, files[2]);
    write_report(result, files[3]);
    write_summary(result, files[4]);
  });
}

void ResultFolder::write(const RegionResult& result, const LabelSource& labels) const {
  publish([&](std::deque<OutputFile>& files) {
    write_model(result, files[0], Paths(path_, method_).model);
    LabelWriter writer([&](std::string_view text) { files[1].write(text); }, {}, result.kept.names);
    writer.keep(result.kept.cells);
    labels(writer);
    write_region_table(result, files[2]);
    write_report(result, files[3]);
    write_geojson(result, files[4]);
    write_summary(result, files[5]);
  });
}

void ResultFolder::write(const RegionFiles& stored) const {
  publish([&](std::deque<OutputFile>& files) {
    auto file = files.begin();
    for (const fs::path path : result_files(path_, method_)) {
      const auto found = stored.contents.find(path.filename());
      if (found != stored.contents.end()) file->write(found->second);
      ++file;
    }
  });
}

void ResultFolder::publish(const std::function<void(std::deque<OutputFile>&)>& fill) const {
  check_vacant();
  const Paths paths(path_, method_);
  const Parents parents(paths.model);
  parents.require_made(path_);
  const std::vector<std::string> files = result_files(path_, method_);
  std::deque<OutputFile> outputs;
  for (const std::string& file : files) outputs.emplace_back(file);
  fill(outputs);
  for (OutputFile& out : outputs) out.seal();
  try {
    for (std::size_t i = 0; i < files.size(); ++i) outputs[i].commit_as(staged_path(files[i]));
  } catch (const IoError&) {
    finish_replacement(path_);
    throw;
  }
  finish_replacement(path_);
}

StreamResult load_clusters(const std::string& folder) {
  await_replacement(folder);
  const std::string path = Paths(folder, Method::stream).model;
  if (type_of(path) == fs::file_type::not_found) {
    throw IoError(printable(folder) + " holds no result of `shoal stream`: there is no " +
                  printable(path));
  }
  return read_stream_model(path);
}

RegionFiles load_region_files(const std::string& folder) {
  await_replacement(folder);
  RegionFiles stored;
  for (const fs::path path : result_files(folder, Method::clever)) {
    if (!is_file(path)) continue;
    std::string& bytes = stored.contents[path.filename()];
    bytes.resize(fs::file_size(path));
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
      fail_with_errno("cannot read " + printable(path.string()));
  }
  return stored;
}

RegionResult load_regions(const std::string& folder) {
  await_replacement(folder);
  return read_region_model(Paths(folder, Method::clever).model);
}

}  // namespace shoal::io
