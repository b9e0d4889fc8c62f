#pragma once

#include <array>
#include <shoal/io/track_log.hpp>

#include "descriptor.hpp"

namespace shoal::io {

/// Appends to events.csv and tracks.csv as a stream runs. The caller holds the folder's lock.
class TrackFiles {
 public:
  /// Opens the files, and cuts off the lines that came after the checkpoint with this history,
  /// since they will come again. Throws InvalidArgument if another's file has one of those names.
  TrackFiles(const std::string& folder, const Schema& schema, const TrackHistory& history);

  /// Keeps a period's lines for flush(), and so cannot fail.
  void add(const Period& period);
  void add(const TrackLog& log);
  /// Writes the lines so far. After an IoError, another call writes the rest.
  void flush();

  /// A stream that replaces another first sets the other's files aside. They are restored if it is
  /// given up, and dropped once it has a result. `removes_others` says that files in their place
  /// are to go even if none were set aside.
  static void set_aside(const std::string& folder);
  static void restore(const std::string& folder, bool removes_others) noexcept;
  static void drop_earlier(const std::string& folder) noexcept;

 private:
  struct File {
    std::string path;
    Descriptor descriptor;
    std::string waiting;
  };

  TimeColumn time_;
  std::array<File, 2> files_;  ///< the events, and the tracks
};

}  // namespace shoal::io
