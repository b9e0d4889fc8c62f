#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

namespace shoal {

/// Every exception that Shoal defines derives from this. Its message is one line, fit to show to a
/// user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reports a wrong call, such as an option out of range or Views whose shapes do not match.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// Reports a name that no column of an input has.
class UnknownColumn : public InvalidArgument {
 public:
  UnknownColumn(const std::string& message, std::string column)
      : InvalidArgument(message), name(std::move(column)) {}

  std::string name;
};

/// Reports data that cannot be used as it is.
class DataError : public Error {
 public:
  using Error::Error;
};

/// Reports a file that cannot be opened, read or written.
class IoError : public Error {
 public:
  using Error::Error;
};

/// Tells whether the host or the device has run out of memory.
[[nodiscard]] inline bool is_out_of_memory(const std::exception& error) {
  // Kokkos has no type for this error before version 5.
  const std::string_view text = error.what();
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         (text.starts_with("Kokkos") && text.find("failed to allocate") != std::string_view::npos);
}

}  // namespace shoal
