#pragma once

// An enumeration that options and files refer to by name has a function names_of() beside it, which
// lists the names in order. Code compares enumerators, and never their names.

#include <shoal/text.hpp>

namespace shoal {

template <class Enum>
concept NamedEnum = requires(Enum value) {
  names_of(value);
};

template <NamedEnum Enum>
[[nodiscard]] std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

/// Returns the enumerator of that name, as in `named<FitnessKind>("variance")`. Throws
/// InvalidArgument if there is none.
template <NamedEnum Enum>
[[nodiscard]] Enum named(std::string_view name) {
  const auto names = names_of(Enum{});
  return static_cast<Enum>(position_among(name, names));
}

}  // namespace shoal
