#pragma once

// Decides which rows of a resumed stream's inputs an earlier run has taken. Rows are known by their
// values, so a file's name, compression and number format do not matter.

#include <shoal/io/stream_run.hpp>

#include "survey.hpp"

namespace shoal::io {

/// Says what to do with one input.
struct InputPlan {
  int entry = 0;  ///< its place in SourcePosition::files
  /// This many of its first rows were taken before, and have this digest.
  std::int64_t taken_rows = 0;
  std::uint64_t digest = 0;
};

/// Returns a plan for each input of `survey`, and brings `position` up to date: every input gets an
/// entry, and rows that will be read again no longer count as pending or as skipped. Throws
/// DataError if an input holds taken rows other than as its unchanged beginning, unless `overlap`
/// says what to do. `width` is the number of columns.
[[nodiscard]] std::vector<InputPlan> plan_resume(const std::vector<InputSurvey>& surveys,
                                                 Overlap overlap, int width,
                                                 SourcePosition& position,
                                                 const Diagnostics& diagnostics);

/// Takes back the rows that an entry has after the prefix of a sighting, since its input is about
/// to give them again.
void forget_last_rows(const Sighting& seen, int width, SourcePosition& position);

}  // namespace shoal::io
