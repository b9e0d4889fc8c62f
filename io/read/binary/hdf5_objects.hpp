#pragma once

// These functions inspect the groups, datasets and attributes of an HDF5 file. Their caller must
// hold an hdf5::Lock, and the message of a failure starts with `what`.

#include <shoal/io/detail/hdf5.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::io::hdf5 {

using Shape = std::vector<hsize_t>;

[[nodiscard]] Handle open_object(const Handle& parent, const std::string& path,
                                 const std::string& what);
[[nodiscard]] bool is_dataset(const Handle& object);
/// Returns a dataset's extents. They are empty for a scalar, and for anything but a dataset.
[[nodiscard]] Shape shape_of(const Handle& object, const std::string& what);
/// Lists a group's members in the order that h5py shows: by creation if the group tracks that, and
/// otherwise by name.
[[nodiscard]] std::vector<std::string> members_of(const Handle& group, const std::string& what);
/// Returns the path of the file that holds an object, to which a link may have led.
[[nodiscard]] std::string file_of(const Handle& object, const std::string& what);

[[nodiscard]] bool has_attribute(const Handle& object, const char* name);
/// Returns an attribute's text. It is empty unless the attribute is there and is one string.
[[nodiscard]] std::string text_attribute(const Handle& object, const char* name,
                                         const std::string& what);
/// Returns an attribute's numbers, or the number that its text spells, if there are any.
[[nodiscard]] std::vector<double> numbers_attribute(const Handle& object, const char* name,
                                                    const std::string& what);

/// Returns the name that `get(buffer, size)` copies. As with all such calls of HDF5, it must return
/// the length if the buffer is null.
template <class Get>
[[nodiscard]] std::string name_from(Get get, const std::string& what) {
  std::string name(check(get(nullptr, 0), what), '\0');
  check(get(name.data(), name.size() + 1), what);
  return name;
}

[[nodiscard]] std::string member_path(const std::string& group, const std::string& name);
/// Returns the path of the group that holds an object.
[[nodiscard]] std::string parent_path(const std::string& path);
/// Returns the last part of a path.
[[nodiscard]] std::string base_name(const std::string& path);
/// Returns the items of a list, without the empty ones.
[[nodiscard]] std::vector<std::string> split(std::string_view list, char separator);
/// Quotes a word, if need be, for a command that a message advises.
[[nodiscard]] std::string shell_word(const std::string& word);

}  // namespace shoal::io::hdf5
