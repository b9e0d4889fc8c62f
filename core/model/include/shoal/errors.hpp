#pragma once

#include <stdexcept>
#include <string>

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

}  // namespace shoal
