#pragma once

#include <unistd.h>

#include <filesystem>
#include <shoal/errors.hpp>

#include <shoal/io/messages.hpp>

namespace shoal::io {

/// Creates the missing folders above a file. The destructor removes them again if they are empty.
class Parents {
 public:
  explicit Parents(const std::filesystem::path& file) {
    for (std::filesystem::path folder = file.parent_path();
         !folder.empty() && !std::filesystem::exists(folder, error_) && !error_;
         folder = folder.parent_path()) {
      made_.push_back(folder);
    }
    std::filesystem::create_directories(file.parent_path(), error_);
  }
  Parents(const Parents&) = delete;
  Parents& operator=(const Parents&) = delete;
  ~Parents() {
    for (const std::filesystem::path& folder : made_) ::rmdir(folder.c_str());
  }

  void require_made(const std::string& folder) const {
    if (error_) throw IoError("cannot write in " + printable(folder) + ": " + error_.message());
  }

 private:
  std::vector<std::filesystem::path> made_;
  std::error_code error_;
};

}  // namespace shoal::io
