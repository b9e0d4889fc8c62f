#pragma once

// These helpers send values of varying size, and exceptions, between ranks. Values travel as raw
// bytes, so all ranks must run the same build.

#include <cstring>
#include <exception>
#include <optional>
#include <shoal/host_communicator.hpp>
#include <string>

namespace shoal::detail {

/// Serialises plain values, and strings, vectors and optionals of them. Values must be read in the
/// order in which they were written.
class Message {
 public:
  Message() = default;
  explicit Message(std::vector<char> bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] const std::vector<char>& bytes() const { return bytes_; }

  template <class... T>
  void write(const T&... values) {
    (put(values), ...);
  }
  template <class... T>
  void read(T&... values) {
    (get(values), ...);
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (Plain<T>) {
      const auto* const first = reinterpret_cast<const char*>(&value);
      bytes_.insert(bytes_.end(), first, first + sizeof value);
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else {
      put(value.size());
      for (const typename T::value_type& item : value) put(item);
    }
  }

  template <class T>
  void get(T& value) {
    if constexpr (Plain<T>) {
      std::memcpy(static_cast<void*>(&value), &bytes_[read_], sizeof value);
      read_ += sizeof value;
    } else if constexpr (requires { value.has_value(); }) {
      value = next<bool>() ? T(next<typename T::value_type>()) : T();
    } else {
      value.clear();
      for (auto count = next<std::size_t>(); count > 0; --count) {
        value.push_back(next<typename T::value_type>());
      }
    }
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  std::vector<char> bytes_;
  std::size_t read_ = 0;
};

/// Overwrites the other ranks' values with the root's.
template <class... T>
void adopt(const HostCommunicator& ranks, int root, T&... values) {
  if (ranks.alone()) return;
  Message own;
  if (ranks.rank() == root) own.write(values...);
  Message sent(ranks.list_of(root, own.bytes()));
  if (ranks.rank() != root) sent.read(values...);
}

/// Scatters rank 0's `rows` rows evenly over the ranks, and returns this rank's part. `items` has
/// the same number of entries for each row.
template <Plain T>
[[nodiscard]] std::vector<T> scatter_rows(const HostCommunicator& ranks,
                                          const std::vector<T>& items, std::int64_t rows) {
  std::vector<std::span<const T>> parts(ranks.size());
  for (int rank = 0; ranks.rank() == 0 && rows > 0 && rank < ranks.size(); ++rank) {
    const auto start = [&](int r) { return rows * r / ranks.size() * (std::ssize(items) / rows); };
    parts[rank] = std::span(items).subspan(start(rank), start(rank + 1) - start(rank));
  }
  return ranks.exchange(parts);
}

/// These two turn an exception into text and back, keeping the types of errors.hpp. The empty
/// string stands for no error.
[[nodiscard]] std::string error_to_text(const std::exception_ptr& error);
[[nodiscard]] std::exception_ptr error_from_text(const std::string& text);

/// If any rank has an error, throws that of the lowest such rank on all ranks.
void throw_together(const HostCommunicator& ranks, const std::exception_ptr& error);

/// Runs `work`, and returns the exception that it throws, or null.
template <class Work>
[[nodiscard]] std::exception_ptr error_of(const Work& work) try {
  work();
  return nullptr;
} catch (const std::exception&) {
  return std::current_exception();
}

/// Runs work that involves no other rank, and fails on all ranks if it fails on one.
template <class Work>
void together(const HostCommunicator& ranks, const Work& work) {
  throw_together(ranks, error_of(work));
}

}  // namespace shoal::detail
