#pragma once

#include <shoal/communicator.hpp>

namespace shoal::test {

/// Returns all ranks of the job. They run each test together, so a test must not return early on
/// only some of them.
const Communicator& world();

}  // namespace shoal::test
