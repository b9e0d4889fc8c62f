#include "read/binary/hdf5_objects.hpp"

#include <algorithm>
#include <charconv>
#include <shoal/text.hpp>

namespace shoal::io::hdf5 {
namespace {

hssize_t values_in(const Handle& attribute, const std::string& what) {
  const Handle space(H5Aget_space(attribute.id()), what);
  return check(H5Sget_simple_extent_npoints(space.id()), what);
}

}  // namespace

Handle open_object(const Handle& parent, const std::string& path, const std::string& what) {
  return {H5Oopen(parent.id(), path.c_str(), H5P_DEFAULT), what};
}

bool is_dataset(const Handle& object) { return H5Iget_type(object.id()) == H5I_DATASET; }

Shape shape_of(const Handle& object, const std::string& what) {
  if (!is_dataset(object)) return {};
  const Handle space(H5Dget_space(object.id()), what);
  Shape shape(check(H5Sget_simple_extent_ndims(space.id()), what));
  check(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr), what);
  return shape;
}

std::vector<std::string> members_of(const Handle& group, const std::string& what) {
  const Handle creation(H5Gget_create_plist(group.id()), what);
  unsigned order = 0;
  check(H5Pget_link_creation_order(creation.id(), &order), what);
  const H5L_iterate_t add = [](hid_t, const char* name, const H5L_info_t*, void* names) {
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    return herr_t{0};
  };
  std::vector<std::string> names;
  check(H5Literate(group.id(), order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC,
                   nullptr, add, &names),
        what);
  return names;
}

std::string file_of(const Handle& object, const std::string& what) {
  return name_from([&](char* out, std::size_t size) { return H5Fget_name(object.id(), out, size); },
                   what);
}

bool has_attribute(const Handle& object, const char* name) {
  return H5Aexists(object.id(), name) > 0;
}

std::string text_attribute(const Handle& object, const char* name, const std::string& what) {
  if (!has_attribute(object, name)) return "";
  const Handle attribute(H5Aopen(object.id(), name, H5P_DEFAULT), what);
  const Handle type(H5Aget_type(attribute.id()), what);
  if (H5Tget_class(type.id()) != H5T_STRING || values_in(attribute, what) != 1) return "";
  if (check(H5Tis_variable_str(type.id()), what) > 0) {
    char* pointer = nullptr;
    check(H5Aread(attribute.id(), type.id(), static_cast<void*>(&pointer)), what);
    std::string text = pointer != nullptr ? pointer : "";
    H5free_memory(pointer);
    return text;
  }
  std::string text(H5Tget_size(type.id()), '\0');
  check(H5Aread(attribute.id(), type.id(), text.data()), what);
  return text.substr(0, text.find('\0'));
}

std::vector<double> numbers_attribute(const Handle& object, const char* name,
                                      const std::string& what) {
  if (!has_attribute(object, name)) return {};
  const Handle attribute(H5Aopen(object.id(), name, H5P_DEFAULT), what);
  const H5T_class_t kind = H5Tget_class(Handle(H5Aget_type(attribute.id()), what).id());
  if (kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM) {
    std::vector<double> numbers(values_in(attribute, what));
    if (!numbers.empty()) check(H5Aread(attribute.id(), H5T_NATIVE_DOUBLE, numbers.data()), what);
    return numbers;
  }
  const std::string text(trimmed(text_attribute(object, name, what)));
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0') return {};
  return {number};
}

std::string member_path(const std::string& group, const std::string& name) {
  return group + (group.ends_with('/') ? "" : "/") + name;
}

std::string parent_path(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == 0 || slash == std::string::npos ? "/" : path.substr(0, slash);
}

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::vector<std::string> split(std::string_view list, char separator) {
  std::vector<std::string> items(1);
  for (const char c : list) {
    if (c == separator) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  std::erase(items, "");
  return items;
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char c) {
    return (c >= '+' && c <= ':') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '_';
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted;
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return '\'' + printable(quoted) + '\'';
}

}  // namespace shoal::io::hdf5
