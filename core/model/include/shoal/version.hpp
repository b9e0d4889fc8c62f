#pragma once

#include <string_view>

namespace shoal {

/// Holds the library's version, such as "0.1.0".
extern const std::string_view version;

}  // namespace shoal
