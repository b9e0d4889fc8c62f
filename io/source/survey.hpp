#pragma once

// Looks through files for the rows that a stream has taken.

#include <shoal/io/table_reader.hpp>

#include "row_matcher.hpp"

namespace shoal::io {

struct InputSurvey {
  std::string name;  ///< as the user gave it
  std::string path;  ///< as TakenFile has it
  std::string object;
  std::int64_t rows = 0;
  std::vector<Sighting> sightings;
};

/// Returns a survey for each input, or one for all if they are sorted by time. It reads those that
/// can be read twice, if the stream has taken any rows.
[[nodiscard]] std::vector<InputSurvey> survey(const std::vector<std::string>& paths,
                                              const ReadOptions& options, const std::string& folder,
                                              const std::optional<ClustererState>& earlier,
                                              const Context& context);

/// Returns the surveys of all ranks, in their order. All ranks call it together.
[[nodiscard]] std::vector<InputSurvey> of_all_ranks(const HostCommunicator& ranks,
                                                    const std::vector<InputSurvey>& own);

}  // namespace shoal::io
