#pragma once

// Results are saved to and loaded from the same folders that the program writes.

#include <map>
#include <memory>
#include <shoal/io/track_log.hpp>
#include <shoal/region_result.hpp>
#include <shoal/stream_result.hpp>
#include <shoal/stream_setup.hpp>

namespace shoal::io {

/// Says what to do about an earlier result in the folder. Only a run can resume one.
enum class Existing : std::uint8_t { refuse, replace, resume };

enum class Method : std::uint8_t { stream, clever };

// Each of these writes the model, two tables, report.html and summary.json. They replace an earlier
// result all together, or not at all. If there are several ranks, all call it together and rank 0
// writes.

void save(const StreamResult& result, const std::string& folder,
          Existing existing = Existing::refuse, const HostCommunicator& ranks = {});
/// This one adds a checkpoint, for load_state(), `shoal macro` and `shoal stream --resume`.
void save(const StreamResult& result, const ClustererState& state, const std::string& folder,
          Existing existing = Existing::refuse, const HostCommunicator& ranks = {});
/// This one also writes events.csv and tracks.csv, if the stream tracks its clusters.
void save(const StreamResult& result, const ClustererState& state, const TrackLog& log,
          const std::string& folder, Existing existing = Existing::refuse);
/// Throws InvalidArgument for a result that was loaded, since that lacks the labels of its rows.
void save(const RegionResult& result, const std::string& folder,
          Existing existing = Existing::refuse, const HostCommunicator& ranks = {});

// Each of these throws an Error that names the file if it is absent, damaged or of a newer format.

[[nodiscard]] StreamResult load_clusters(const std::string& folder);
[[nodiscard]] RegionResult load_regions(const std::string& folder);
/// This one warns if a stream that was to replace the one that it loads has stopped unfinished.
[[nodiscard]] ClustererState load_state(const std::string& folder,
                                        const Diagnostics& diagnostics = {});

/// The files of CLEVER's result, by name. Unlike a RegionResult that was loaded, they can be saved.
struct RegionFiles {
  std::map<std::string, std::string> contents;
};
[[nodiscard]] RegionFiles load_region_files(const std::string& folder);
void save(const RegionFiles& files, const std::string& folder,
          Existing existing = Existing::refuse);

/// Tells whether the folder holds a stream that has not ended, so that its checkpoint is newer than
/// any result there.
[[nodiscard]] bool holds_running_stream(const std::string& folder);

/// Tells whether the folder holds a result of that method.
[[nodiscard]] bool holds_model(const std::string& folder, Method method);

/// Reserves a folder for a result that is still to be computed, so that a refusal comes before the
/// work. No other process can write there while it lives. If there are several ranks, all make its
/// calls together.
class ResultWriter {
 public:
  /// `inputs` are files that the result must not replace.
  ResultWriter(const std::string& folder, Existing existing, Method method,
               const std::vector<std::string>& inputs = {}, HostCommunicator ranks = {});
  ~ResultWriter();

  void save(const StreamResult& result) const;
  void save(const RegionResult& result) const;
  void save(const RegionFiles& files) const;

 private:
  struct Reservation;

  HostCommunicator ranks_;
  std::unique_ptr<Reservation> reservation_;  ///< on rank 0
};

}  // namespace shoal::io
