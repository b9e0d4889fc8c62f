#include <algorithm>
#include <array>
#include <shoal/errors.hpp>
#include <shoal/version.hpp>
#include <system_error>

#include "commands.hpp"
#include "console/console.hpp"
#include "process/job.hpp"
#include "process/signals.hpp"
#include "process/start_runtime.hpp"

namespace shoal::cli {
namespace {

struct Command {
  std::string_view name;
  void (*run)(const Arguments&);
  bool uses_ranks = false;  ///< if not, rank 0 runs it alone
};

constexpr std::array<Command, 6> commands = {{{"generate", run_generate},
                                              {"stream", run_stream, true},
                                              {"macro", run_macro},
                                              {"clever", run_clever, true},
                                              {"assign", run_assign},
                                              {"info", run_info}}};

constexpr const char* help =
    R"(Shoal clusters data that is too fast or too large for the usual tools.

usage: shoal generate KIND -o FILE          make synthetic data
       shoal stream INPUT... -o DIR         cluster rows in one pass
       shoal macro DIR -o DIR2              find the clusters in a window of time
       shoal clever INPUT... -o DIR         find the regions that a fitness rewards
       shoal assign DIR INPUT... -o FILE    label rows with the clusters in DIR
       shoal info [DIR]                     describe a result, or this build
       shoal COMMAND --help
       shoal --version

Example:
  shoal generate shapes -o shapes.csv
  shoal stream shapes.csv --label label -o result
  shoal assign result shapes.csv -o labels.csv
)";

void dispatch(const Arguments& arguments) {
  if (arguments.empty()) throw InvalidArgument("name a command; see shoal --help");
  const std::string& name = arguments.front();
  require_same_call({name});
  if (name == "--help" || name == "-h" || name == "help") return print(help);
  if (name == "--version") return print("shoal " + std::string(version) + '\n');
  const auto* command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) {
    throw InvalidArgument(excerpt(name) + " is not a command; see shoal --help");
  }
  if (!command->uses_ranks) require_same_call(arguments);
  if (command->uses_ranks || leads_job()) command->run({arguments.begin() + 1, arguments.end()});
}

/// Puts a lack of memory or threads, wherever it arose, into plain words.
std::string reason_for(const std::exception& error) {
  if (is_out_of_memory(error)) return "out of memory";
  const auto* const failure = dynamic_cast<const std::system_error*>(&error);
  if (failure != nullptr && failure->code() == std::errc::resource_unavailable_try_again) {
    return "the system allows no further thread; lower --threads, or raise ulimit -u or -v";
  }
  return error.what();
}

}  // namespace
}  // namespace shoal::cli

int main(int argc, char** argv) {
  using namespace shoal::cli;
  try {
    reserve_standard_streams();
    quiet_kokkos();
    join_job();
    handle_signals();
    dispatch({argv + std::min(argc, 1), argv + argc});
    return leave_job(0, "");
  } catch (const shoal::InvalidArgument& error) {
    return leave_job(2, error.what());
  } catch (const std::exception& error) {
    return leave_job(1, reason_for(error));
  }
}
