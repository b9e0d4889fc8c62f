#include <shoal/errors.hpp>
#include <shoal/io/result_folder.hpp>
#include <shoal/version.hpp>

#include "commands.hpp"
#include "device/runtime.hpp"
#include "stream/describe_store.hpp"
#include "support/console.hpp"
#include "support/describe.hpp"

namespace shoal::cli {
namespace {

constexpr const char* introduction = R"(usage: shoal info [DIR]

Checks the model and the snapshots in DIR, and describes them. Without DIR, describes this build.)";

}  // namespace

void run_info(const Arguments& arguments) {
  CommonOptions common;
  CommandLine line(introduction, "shoal info result");
  if (!parse_with_common(line, arguments, common)) return;
  if (line.operands().size() > 1) throw InvalidArgument("name one result folder, or none");

  if (line.operands().empty()) {
    const Runtime runtime(common);
    print("shoal " + std::string(version) + '\n' + runtime.describe());
  } else if (io::holds_model(line.operands().front(), io::Method::clever)) {
    const io::SavedRegions model = io::read_clever_result(line.operands().front());
    print(describe_result(model) + describe_setup(model));
  } else {
    io::SnapshotStore store(line.operands().front());
    std::string text;
    // A stream that is still running, or was stopped, has only its checkpoint.
    if (!store.has_checkpoint() || io::holds_model(store.folder(), io::Method::stream)) {
      const io::SavedModel model = io::read_result(store.folder());
      text = describe_result(model) + describe_setup(model);
    }
    print(text + (store.has_checkpoint() ? describe_store(store) : ""));
  }
}

}  // namespace shoal::cli
