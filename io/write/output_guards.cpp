#include <filesystem>
#include <shoal/errors.hpp>
#include <shoal/io/output_guards.hpp>

namespace shoal::io {

void require_not_input(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    // "file.h5:/dataset" reads file.h5.
    for (const std::string& file : {input, input.substr(0, input.rfind(":/"))}) {
      std::error_code absent;
      if (std::filesystem::equivalent(output, file == "-" ? "/dev/stdin" : file, absent)) {
        throw InvalidArgument(output + " is an input, and cannot be an output too");
      }
    }
  }
}

void require_free_output(const std::string& output, bool may_replace) {
  if (output.empty()) throw InvalidArgument("name the output with -o FILE, or -o - for stdout");
  std::error_code unknown;
  const std::filesystem::path target = std::filesystem::weakly_canonical(output, unknown);
  const std::filesystem::path store = target.parent_path();
  if (target.extension() == ".h5" && store.filename() == "snapshots" &&
      (exists(store / "checkpoint.h5", unknown) || exists(store / "final.h5", unknown))) {
    throw InvalidArgument(output + " would be part of a stream's store; choose another output");
  }
  if (output == "-" || output == "/dev/stdout" || may_replace) return;
  if (std::error_code absent; std::filesystem::is_regular_file(output, absent)) {
    throw InvalidArgument(output + " exists; --force replaces it");
  }
}

}  // namespace shoal::io
