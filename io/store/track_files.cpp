#include "track_files.hpp"

#include <fstream>
#include <limits>

#include "results/reports.hpp"

namespace shoal::io {
namespace {

namespace fs = std::filesystem;

struct Kind {
  const char* name;
  std::string_view start;  ///< of every such file
};

constexpr std::array<Kind, 2> kinds = {
    {{"events.csv", "time,event,cluster,other\n"}, {"tracks.csv", "time,cluster,weight,"}}};

fs::path aside_path(const std::string& folder, Kind kind) {
  return fs::path(folder) / "snapshots" / (std::string("earlier-") + kind.name);
}

bool starts_with(const fs::path& path, std::string_view text) {
  std::error_code absent;
  std::string start(text.size(), '\0');
  return fs::is_regular_file(path, absent) &&
         std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) &&
         start == text;
}

/// Returns the length of the header and of up to `lines` whole lines, or 0 if there is no header.
std::int64_t length_of(const fs::path& path, const std::string& header, std::int64_t lines) {
  if (!starts_with(path, header)) return 0;
  std::ifstream in(path, std::ios::binary);
  in.seekg(std::ssize(header));
  std::int64_t length = std::ssize(header);
  while (lines-- > 0 && in.ignore(std::numeric_limits<std::streamsize>::max(), '\n').good())
    length += in.gcount();
  return length;
}

std::array<std::string, 2> headers_for(const Schema& schema) {
  CsvWriter csv;
  write_header(csv, {"time", "cluster", "weight"}, schema.columns, "centroid_");
  return {std::string(kinds[0].start), std::string(csv.take_rows())};
}

std::string lines_of(const fs::path& path, const std::string& header, std::int64_t lines) {
  std::string text(length_of(path, header, lines), '\0');
  if (!text.empty() && !std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)))
    fail_with_errno("cannot read " + printable(path.native()));
  return text.erase(0, header.size());
}

}  // namespace

void TrackLog::add(const Period& period, const TimeColumn& time) {
  CsvWriter csv;
  for (const ClusterEvent& event : period.events) {
    csv.text(time.text(event.time)).text(name_of(event.kind)).integer(event.cluster);
    (event.other < 0 ? csv.empty() : csv.integer(event.other)).end_row();
  }
  events += csv.take_rows();
  for (const TrackPoint& point : period.clusters) {
    csv.text(time.text(point.time)).integer(point.cluster).weight(point.weight);
    for (const double value : point.centroid) csv.number(value);
    csv.end_row();
  }
  tracks += csv.take_rows();
}

TrackLog load_track_log(const std::string& folder, const ClustererState& state) {
  const std::array headers = headers_for(state.schema);
  const TrackHistory& history = state.memory.history;
  return {lines_of(fs::path(folder) / kinds[0].name, headers[0], history.event_count),
          lines_of(fs::path(folder) / kinds[1].name, headers[1], history.point_count)};
}

TrackFiles::TrackFiles(const std::string& folder, const Schema& schema, const TrackHistory& history)
    : time_(schema.time) {
  const std::array headers = headers_for(schema);
  const std::array lines = {history.event_count, history.point_count};
  std::error_code ignored;
  for (const Kind kind : kinds) {
    const fs::path path = fs::path(folder) / kind.name;
    if (fs::exists(path, ignored) && fs::file_size(path, ignored) != 0 &&
        !starts_with(path, kind.start)) {
      throw InvalidArgument(printable(path.native()) +
                            " is in the way, and Shoal did not write it; choose another folder");
    }
  }
  fs::create_directories(folder, ignored);
  for (std::size_t i = 0; i < files_.size(); ++i) {
    File& file = files_[i];
    file.path = fs::path(folder) / kinds[i].name;
    const std::int64_t length = length_of(file.path, headers[i], lines[i]);
    file.descriptor =
        Descriptor(::open(file.path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (file.descriptor.get() < 0 || ::ftruncate(file.descriptor.get(), length) != 0) {
      fail_with_errno("cannot write " + printable(file.path));
    }
    if (length == 0) file.waiting = headers[i];
  }
  flush();
}

void TrackFiles::add(const Period& period) {
  TrackLog log;
  log.add(period, time_);
  add(log);
}

void TrackFiles::add(const TrackLog& log) {
  files_[0].waiting += log.events;
  files_[1].waiting += log.tracks;
}

void TrackFiles::flush() {
  for (File& file : files_) {
    while (!file.waiting.empty()) {
      const ssize_t done = ::write(file.descriptor.get(), file.waiting.data(), file.waiting.size());
      if (done < 0 && errno != EINTR) fail_with_errno("cannot write " + printable(file.path));
      file.waiting.erase(0, std::max<ssize_t>(done, 0));
    }
  }
}

void TrackFiles::set_aside(const std::string& folder) {
  for (const Kind kind : kinds) {
    const fs::path path = fs::path(folder) / kind.name;
    if (!starts_with(path, kind.start)) continue;
    // If some are aside already, these are of a replacement that was given up.
    const fs::path aside = aside_path(folder, kind);
    const int status = starts_with(aside, kind.start) ? ::unlink(path.c_str())
                                                      : ::rename(path.c_str(), aside.c_str());
    if (status != 0) fail_with_errno("cannot replace " + printable(path.native()));
  }
}

void TrackFiles::restore(const std::string& folder, bool removes_others) noexcept {
  for (const Kind kind : kinds) {
    const fs::path path = fs::path(folder) / kind.name;
    const bool is_back = ::rename(aside_path(folder, kind).c_str(), path.c_str()) == 0;
    if (!is_back && removes_others && starts_with(path, kind.start)) ::unlink(path.c_str());
  }
}

void TrackFiles::drop_earlier(const std::string& folder) noexcept {
  for (const Kind kind : kinds) ::unlink(aside_path(folder, kind).c_str());
}

}  // namespace shoal::io
