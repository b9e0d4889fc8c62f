#pragma once

// These classes store many records of one layout as one dataset for each field, because HDF5 takes
// far longer to create an object than to fill it. A value becomes one entry of its dataset. Arrays
// are joined end to end, and their lengths go in a dataset NAME_length. The classes have the same
// calls as ArchiveWriter and ArchiveReader.

#include <map>
#include <shoal/errors.hpp>
#include <span>
#include <tuple>

#include "results/archive.hpp"

namespace shoal::io {

/// A field of type T is stored as this type, so all integers become 64 bits wide.
template <class T>
using Stacked = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;

class StackWriter {
 public:
  void enter(const char* group) { group_ = &groups_[group]; }

  template <class T>
  void value(const std::string& name, const T& item) {
    column<Stacked<T>>(name).push_back(static_cast<Stacked<T>>(item));
  }

  template <class T>
  void array(const std::string& name, const std::vector<T>& items, std::size_t /*rows*/ = 0) {
    auto& all = column<Stacked<T>>(name);
    all.insert(all.end(), items.begin(), items.end());
    value(name + "_length", items.size());
  }

  /// Arrays of doubles are the bulk of a store, so they are not copied. They must live until
  /// write().
  void array(const std::string& name, const std::vector<double>& items, std::size_t /*rows*/ = 0) {
    column<Piece>(name).emplace_back(items);
    value(name + "_length", items.size());
  }
  void array(const std::string& name, std::vector<double>&& items, std::size_t rows = 0) = delete;

  void write(ArchiveWriter& file) const {
    std::vector<double> joined;
    const auto write_all = [&](const auto& columns) {
      for (const auto& [name, items] : columns) file.array(name.c_str(), join(items, joined));
    };
    for (const auto& [name, group] : groups_) {
      file.enter(name.c_str());
      std::apply([&](const auto&... columns) { (write_all(columns), ...); }, group);
    }
  }

 private:
  using Piece = std::span<const double>;
  template <class T>
  using Columns = std::map<std::string, std::vector<T>>;
  using Group =
      std::tuple<Columns<double>, Columns<Piece>, Columns<std::int64_t>, Columns<std::string>>;

  template <class T>
  static const std::vector<T>& join(const std::vector<T>& items, std::vector<double>& /*joined*/) {
    return items;
  }
  static const std::vector<double>& join(const std::vector<Piece>& pieces,
                                         std::vector<double>& joined) {
    std::size_t size = 0;
    for (const Piece piece : pieces) size += piece.size();
    joined.clear();
    joined.reserve(size);
    for (const Piece piece : pieces) joined.insert(joined.end(), piece.begin(), piece.end());
    return joined;
  }

  template <class T>
  std::vector<T>& column(const std::string& name) {
    return std::get<Columns<T>>(*group_)[name];
  }

  std::map<std::string, Group> groups_;
  Group* group_ = nullptr;
};

class StackReader {
 public:
  /// The message of every error starts with `failure`.
  StackReader(ArchiveReader& file, std::string failure)
      : file_(&file), failure_(std::move(failure)) {}

  [[nodiscard]] const std::string& failure() const { return failure_; }

  void enter(const char* group) { group_ = group; }

  template <class T>
  void value(const std::string& name, T& item) {
    item = static_cast<T>(take<Stacked<T>>(name, 1).front());
  }

  template <class T>
  void array(const std::string& name, std::vector<T>& items, std::size_t /*rows*/ = 0) {
    std::size_t length = 0;
    value(name + "_length", length);
    const auto taken = take<Stacked<T>>(name, length);
    items.assign(taken.begin(), taken.end());
  }

 private:
  template <class T>
  struct Column {
    std::vector<T> items;
    std::size_t taken = 0;
  };
  template <class T>
  using Columns = std::map<std::string, Column<T>>;

  template <class T>
  std::span<const T> take(const std::string& name, std::size_t count) {
    const std::string path = '/' + group_ + '/' + name;
    const auto [entry, is_new] = std::get<Columns<T>>(columns_).try_emplace(path);
    auto& [items, taken] = entry->second;
    if (is_new) file_->array(path.c_str(), items);
    if (count > items.size() - taken) throw DataError(failure_ + ": " + path + " is too short");
    taken += count;
    return std::span(items).subspan(taken - count, count);
  }

  ArchiveReader* file_;
  std::string failure_;
  std::string group_;
  std::tuple<Columns<double>, Columns<std::int64_t>, Columns<std::string>> columns_;
};

/// Writes the records in stacked form; the overload below reads them. `count` names the attribute
/// of the root group that holds their number.
template <class T>
void transfer_stack(ArchiveWriter& file, const char* count, const std::vector<T>& records,
                    auto transfer) {
  file.enter("/");
  file.value(count, static_cast<std::int64_t>(records.size()));
  StackWriter stack;
  for (const T& record : records) transfer(stack, record);
  stack.write(file);
}

template <class T>
void transfer_stack(ArchiveReader& file, const char* count, std::vector<T>& records,
                    auto transfer) {
  std::int64_t size = 0;
  file.enter("/");
  file.value(count, size);
  StackReader stack(file, file.failure());
  while (std::ssize(records) < size) transfer(stack, records.emplace_back());
}

}  // namespace shoal::io
