#pragma once

#include <shoal/communicator.hpp>

namespace shoal::test {

/// All ranks of the job. They run each test together, so a test must not leave early on one alone.
const Communicator& world();

}  // namespace shoal::test
