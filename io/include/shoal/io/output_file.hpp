#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace shoal::io {

/// Writes a file that appears whole or not at all. It is written under a temporary name, which
/// commit() renames and the destructor otherwise removes. Stdout ("-"), devices and FIFOs are
/// written in place. A file whose name ends in ".gz" is compressed. Every failure is an IoError
/// that names the path.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Appends the bytes. They may wait in a buffer.
  void write(std::string_view bytes);
  /// Hands what is buffered to the system, for whoever reads the other end of a pipe.
  void flush();
  /// Returns the path at which a library that opens files by name, such as HDF5, should write. The
  /// library must close the file before commit().
  [[nodiscard]] const std::string& working_path() const;
  /// Ends the content and makes it durable, so that several files can be committed together.
  void seal();
  /// Seals the file if that has not been done, and then gives it its final name.
  void commit();
  /// Does the same with another name in the same folder.
  void commit_as(const std::string& path);

  /// Removes the temporary file of every OutputFile. It is for a signal handler that ends the run.
  static void abandon_all() noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::io
