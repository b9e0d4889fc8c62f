#pragma once

#include <map>

#include "row_source.hpp"

namespace shoal::io {

/// The source for files that run side by side in time. Their rows have one order: by arrival time,
/// and then by file, where lower ranks have the earlier files. Each call gives the next rows of
/// that order, as far as all files have been read. So neither blocks, signals nor ranks change it.
class MergedSource : public RowSource {
 public:
  MergedSource(InputSet& inputs, const SourceStart& start);

  [[nodiscard]] const Chunk* next() override;
  [[nodiscard]] InputRecord record() const override { return position_.input; }
  [[nodiscard]] SourcePosition position() const override;
  [[nodiscard]] std::optional<SourceFailure> failure() const override { return failure_; }

 private:
  /// One file, which has counts and a guard of its own.
  struct MergedFile {
    MergedFile(CheckedReader& reader, const SourceStart& start, int entry);

    int entry;  ///< among the files of earlier runs, or past them if the file is new
    const TableReader* reader;
    GuardedInput input;
    InputRecord shared;       ///< its counts when the other ranks were last told
    std::vector<int> labels;  ///< the stream's number for each of the reader's classes
  };

  /// The first row of a class in a file.
  struct NewClass {
    MergedFile* file;
    int label;
    double arrival;
  };

  /// Says where a call ends. Rows that arrive at `time` come only from this rank's first `files`.
  struct CallEnd {
    double time;
    std::size_t files;
  };

  [[nodiscard]] CallEnd read_ahead();
  /// Appends the file's rows up to that time to `pool_`, and their arrival times to `arrivals_`.
  void draw(MergedFile& file, double until);
  /// Tells all ranks the counts and any failure.
  void share_counts();
  /// Numbers the new classes of all ranks in the order of their first rows.
  void number_classes();
  void sort_pool();

  std::deque<MergedFile> files_;
  Context context_;
  /// The counts and the classes are up to date, but the guard and the files are those of the start.
  SourcePosition position_;
  std::int64_t earlier_rows_;
  std::map<std::string, int> class_numbers_;
  std::optional<SourceFailure> failure_;
  bool ended_ = false;

  Chunk pool_;  ///< the rows of this call, file after file
  std::vector<double> arrivals_;
  std::vector<std::size_t> file_ends_;
  std::vector<NewClass> new_classes_;
  Chunk own_;
};

}  // namespace shoal::io
