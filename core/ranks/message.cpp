#include <shoal/detail/message.hpp>
#include <shoal/errors.hpp>

namespace shoal::detail {

// The first letter of the text names the type of the exception, and the rest is its message.
std::string error_to_text(const std::exception_ptr& error) try {
  if (error) std::rethrow_exception(error);
  return {};
} catch (const InvalidArgument& wrong_call) {
  return std::string("A") + wrong_call.what();
} catch (const DataError& bad_data) {
  return std::string("D") + bad_data.what();
} catch (const IoError& failed) {
  return std::string("I") + failed.what();
} catch (const std::bad_alloc&) {
  return "Eout of memory";
} catch (const std::exception& other) {
  return std::string("E") + other.what();
}

std::exception_ptr error_from_text(const std::string& text) {
  if (text.empty()) return nullptr;
  const std::string what = text.substr(1);
  switch (text.front()) {
    case 'A':
      return std::make_exception_ptr(InvalidArgument(what));
    case 'D':
      return std::make_exception_ptr(DataError(what));
    case 'I':
      return std::make_exception_ptr(IoError(what));
    default:
      return std::make_exception_ptr(Error(what));
  }
}

void throw_together(const HostCommunicator& ranks, const std::exception_ptr& error) {
  const int first = ranks.min_of(error ? ranks.rank() : ranks.size());
  if (first == ranks.size()) return;
  const std::string text = ranks.list_of(first, error_to_text(error));
  std::rethrow_exception(first == ranks.rank() ? error : error_from_text(text));
}

}  // namespace shoal::detail
