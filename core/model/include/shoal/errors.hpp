#pragma once

#include <stdexcept>

namespace shoal {

/// Base of everything Shoal throws. The message is one line, fit to show to a user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The call is wrong: an option out of range, or Views whose shapes do not match.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// The data cannot be used as it is.
class DataError : public Error {
 public:
  using Error::Error;
};

/// A file cannot be opened, read or written.
class IoError : public Error {
 public:
  using Error::Error;
};

}  // namespace shoal
