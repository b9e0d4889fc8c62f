#pragma once

// A result has several files, which no one call can replace together. So each is first written
// under a *staged* name, the summary last. Once that is there, the new result is whole, and whoever
// next opens the folder gives the files their real names if their writer could not.

#include <shoal/io/results.hpp>
#include <string>
#include <vector>

namespace shoal::io {

/// Returns the path of every file of a result: the model first, and the summary last.
[[nodiscard]] std::vector<std::string> result_files(const std::string& folder,
                                                    Method method = Method::stream);

/// Returns where a file waits to take the place of the one at `path`.
[[nodiscard]] std::string staged_path(const std::string& path);

/// Puts a whole staged result in place, with the checkpoint of the stream that it replaces the old
/// one by. It removes the files of one that is not whole. The caller must hold the folder's lock.
void finish_replacement(const std::string& folder);

/// Does the same for a reader of the folder, or waits for the run that is doing it.
void await_replacement(const std::string& folder);

}  // namespace shoal::io
