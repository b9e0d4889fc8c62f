#pragma once

#include <map>

#include "row_source.hpp"

namespace shoal::io {

/// Merges the rows of files that cover the same span of time. Rows are ordered by arrival time,
/// which is the greatest time so far in their file, and then by file, where lower ranks have the
/// earlier files. Each call of next() continues that order as far as all files have been read, so
/// the order does not depend on block sizes, signals or the number of ranks.
class MergedSource : public RowSource {
 public:
  MergedSource(InputSet& inputs, const SourceStart& start);

  [[nodiscard]] const Chunk* next() override;
  void release_pending() override {}
  [[nodiscard]] InputRecord record() const override { return position_.input; }
  [[nodiscard]] SourcePosition position() const override;
  [[nodiscard]] std::optional<SourceFailure> failure() const override { return failure_; }

 private:
  /// Holds one file, which has its own row counts and TimeGuard.
  struct MergedFile {
    MergedFile(CheckedReader& reader, const SourceStart& start, int entry);

    int entry;  ///< its place in SourcePosition::files
    const TableReader* reader;
    GuardedInput input;
    InputRecord shared;       ///< its counts when the other ranks were last told
    std::vector<int> labels;  ///< the stream's number for each of the reader's classes
  };

  /// Records the first row of a class in a file.
  struct NewClass {
    MergedFile* file;
    int label;
    double arrival;
  };

  /// Says where a call of next() ends. Rows that arrive exactly at `time` are taken only from this
  /// rank's first `files` files.
  struct CallEnd {
    double time;
    std::size_t files;
  };

  [[nodiscard]] CallEnd read_ahead();
  /// Appends the file's rows up to that time to `pool_`, and their arrival times to `arrivals_`.
  void draw(MergedFile& file, double until);
  /// Exchanges the row counts and any failure among all ranks.
  void share_counts();
  /// Numbers the new classes of all ranks in the order of their first rows.
  void number_classes();
  void sort_pool();

  std::deque<MergedFile> files_;
  Context context_;
  /// Its counts and classes are kept up to date, but its guard and files stay as they were at the
  /// start.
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
