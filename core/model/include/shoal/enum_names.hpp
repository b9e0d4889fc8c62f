#pragma once

// An enumeration that options and files refer to by name has a function names_of() beside it, which
// pairs each enumerator with its name. Code compares enumerators, and never their names.

#include <array>
#include <shoal/errors.hpp>
#include <shoal/text.hpp>

namespace shoal {

template <class Enum>
struct EnumName {
  Enum value;
  std::string_view name;
};

template <class Enum>
concept NamedEnum = requires(Enum value) {
  names_of(value);
};

template <NamedEnum Enum>
[[nodiscard]] std::string_view name_of(Enum value) {
  for (const EnumName<Enum>& entry : names_of(value)) {
    if (entry.value == value) return entry.name;
  }
  throw InvalidArgument("an enumerator has no entry in its names_of()");
}

/// Returns the enumerator of that name, as in `named<FitnessKind>("variance")`. Throws
/// InvalidArgument if there is none, or none that `is_allowed` accepts.
template <NamedEnum Enum>
[[nodiscard]] Enum named(std::string_view name, bool (*is_allowed)(Enum) = nullptr) {
  std::vector<Enum> values;
  std::vector<std::string_view> names;
  for (const EnumName<Enum>& entry : names_of(Enum{})) {
    if (is_allowed != nullptr && !is_allowed(entry.value)) continue;
    values.push_back(entry.value);
    names.push_back(entry.name);
  }
  return values[position_among(name, names)];
}

}  // namespace shoal
