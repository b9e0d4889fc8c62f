#include <shoal/io/results.hpp>
#include <shoal/version.hpp>

#include "commands.hpp"
#include "console/console.hpp"
#include "console/describe.hpp"
#include "process/job.hpp"
#include "process/start_runtime.hpp"

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal info [DIR]

Checks the result and the snapshots in DIR, and describes them. Without DIR, describes this build.)";

}  // namespace

void run_info(const Arguments& arguments) {
  CommonOptions common;
  CommandLine line(introduction, "shoal info result");
  if (!parse_with_common(line, arguments, common)) return;
  if (line.operands().size() > 1) throw InvalidArgument("name one result folder, or none");

  if (line.operands().empty()) {
    const auto runtime = start_runtime(common);
    print("shoal " + std::string(version) + '\n' + kokkos_description() + '\n' +
          mpi_library().value_or("without MPI") + "\nbackend " + backend_name() + "\nthreads " +
          std::to_string(host_threads()) + '\n');
  } else if (io::holds_model(line.operands().front(), io::Method::clever)) {
    const RegionResult result = io::load_regions(line.operands().front());
    print(describe_result(result) + describe_setup(result));
  } else {
    auto store = io::SnapshotStore::to_read(line.operands().front());
    std::string text;
    // A stream that is still running, or was stopped, has only its checkpoint.
    if (!store.has_checkpoint() || io::holds_model(store.folder(), io::Method::stream)) {
      const StreamResult result = io::load_clusters(store.folder());
      text = describe_result(result) + describe_setup(result);
    }
    print(text + (store.has_checkpoint() ? describe_store(store) : ""));
  }
}

}  // namespace shoal::cli
