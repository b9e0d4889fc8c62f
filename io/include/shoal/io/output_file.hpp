#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace shoal::io {

/// An output that appears whole or not at all. It is written under a temporary name, renamed by
/// commit() and removed otherwise. Stdout ("-"), devices and FIFOs are written in place. A name
/// that ends in ".gz" is compressed. Every failure is an IoError that names the path.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Buffered.
  void write(std::string_view bytes);
  /// Hands what is buffered to the system, for whoever reads the other end of a pipe.
  void flush();
  /// Where a library that opens files by name (HDF5) writes instead. It closes before commit().
  [[nodiscard]] const std::string& working_path() const;
  /// Ends the content and makes it durable, so that several files can be committed together.
  void seal();
  /// Seals the file unless it is sealed, then gives it its name.
  void commit();

  /// Removes the temporary file of every OutputFile. It is for a signal handler that ends the run.
  static void abandon_all() noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shoal::io
