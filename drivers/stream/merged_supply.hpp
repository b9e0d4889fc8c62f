#pragma once

#include <map>

#include "stream/intake.hpp"
#include "stream/supply.hpp"

namespace shoal::cli {

/// Files that run side by side in time. Their rows have one order: by arrival time, then by file,
/// where lower ranks have the earlier files. Each call gives the next rows of that order, as far as
/// all files have been read. So neither blocks, signals nor ranks change it.
class MergedSupply : public Supply {
 public:
  MergedSupply(StreamInput& input, const std::string& folder, io::Checkpoint& record,
               Console& console);

  [[nodiscard]] const io::Chunk* next() override;
  [[nodiscard]] std::optional<Failure> failure() const override { return failure_; }
  void update_record() override;

 private:
  /// One file, with accounts and a guard of its own.
  struct Lane {
    Lane(Input& input, const std::string& folder, const io::Checkpoint& start, int entry,
         const io::TakenFile& file, Console& console);

    int entry;  ///< among the files of the stream's record, or past them if the file is new
    const io::TableReader* reader;
    io::Checkpoint record;
    Intake intake;
    std::vector<int> labels;  ///< the stream's number for each of the reader's classes
  };

  /// The first row of a class in a file.
  struct Sighting {
    Lane* lane;
    int label;
    double arrival;
  };

  /// Where a call ends: rows that arrive at `time` are given by the first `lanes` of this rank.
  struct Cut {
    double time;
    std::size_t lanes;
  };

  [[nodiscard]] Cut read_ahead();
  /// Appends the lane's rows up to that time to `pool_`, and their arrival times to `arrivals_`.
  void draw(Lane& lane, double until);
  /// Tells all ranks the counts and any failure.
  void share_accounts();
  /// Numbers the new classes of all ranks in the order of their first rows.
  void number_classes();
  void sort_pool();

  std::deque<Lane> lanes_;
  io::Checkpoint* record_;
  Console* console_;
  std::size_t earlier_files_;
  std::int64_t earlier_rows_;
  std::map<std::string, int> class_numbers_;
  std::optional<Failure> failure_;
  bool ended_ = false;

  io::Chunk pool_;  ///< the rows of this call, lane after lane
  std::vector<double> arrivals_;
  std::vector<std::size_t> lane_ends_;
  std::vector<Sighting> sightings_;
  io::Chunk own_;
};

}  // namespace shoal::cli
