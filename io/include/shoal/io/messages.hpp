#pragma once

// What messages say about files.

#include <cerrno>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>
#include <system_error>

namespace shoal::io {

/// Returns the name that messages give to an input, which is a path or "-".
[[nodiscard]] inline std::string input_name(const std::string& path) {
  return path == "-" ? "stdin" : printable(path);
}

/// Throws IoError("`what`: the reason in errno").
[[noreturn]] inline void fail_with_errno(const std::string& what) {
  throw IoError(what + ": " + std::generic_category().message(errno));
}

}  // namespace shoal::io
