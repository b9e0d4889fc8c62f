#pragma once

// Checks that keep an output from destroying what the user has. Each throws InvalidArgument.

#include <string>
#include <vector>

namespace shoal::io {

/// Throws if `output` is one of the inputs, which no option allows.
void require_not_input(const std::string& output, const std::vector<std::string>& inputs);

/// Throws if no output is named, or if it is a file that exists and may not be replaced. No
/// option allows an output to replace a file of a stream's store.
void require_free_output(const std::string& output, bool may_replace);

}  // namespace shoal::io
