#include <shoal/version.hpp>

namespace shoal {

constinit const std::string_view version = SHOAL_VERSION;

}  // namespace shoal
