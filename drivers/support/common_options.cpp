#include "support/common_options.hpp"

#include <filesystem>
#include <shoal/errors.hpp>

#include "job/job.hpp"

namespace shoal::cli {

bool parse_with_common(CommandLine& line, const Arguments& arguments, CommonOptions& common) {
  line.section("Common (Kokkos's own --kokkos-* flags work too)");
  line.option("seed", "S", common.seed, "seed of the random numbers");
  line.option("threads", "N", common.threads,
              "threads that compute, and as many that parse (default: fitted to the job's cores)");
  line.flag("skip-bad-rows", common.skip_bad_rows,
            "skip rows with text in a used column, and allow over 5% of rows to be skipped");
  line.flag("force", common.force, "replace an earlier output");
  line.flag("quiet,q", common.quiet, "print only warnings and errors");

  Arguments own;
  for (const std::string& argument : arguments) {
    (argument.starts_with("--kokkos-") ? common.kokkos_flags : own).push_back(argument);
  }
  if (!line.parse(own)) return false;
  if (const int threads = common.threads.value_or(1); threads < 1 || threads > 1024) {
    throw InvalidArgument("--threads must be from 1 to 1,024");
  }
  return true;
}

void add_text_options(CommandLine& line, io::ReadOptions& read) {
  line.section("Text input (each is worked out from the first rows unless given)");
  line.option("delimiter", "C", read.delimiter, "one character, tab, or space for runs of blanks");
  line.option("decimal", "C", read.decimal, "the decimal mark: . or ,");
  line.option("header", "yes|no", read.header, "whether the first row names the columns");
  line.option("skip-lines", "N", read.skip_lines, "lines above the table in each file");
}

io::ReadOptions with_common(io::ReadOptions read, const CommonOptions& common) {
  read.skip_bad_rows = common.skip_bad_rows;
  read.threads = common.threads.value_or(job_place().cores.value_or(read.threads));
  return read;
}

void require_not_input(const std::string& output, const Arguments& inputs) {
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

void require_free_output(const std::string& output, const CommonOptions& common) {
  if (output.empty()) throw InvalidArgument("name the output with -o FILE, or -o - for stdout");
  if (output == "-" || output == "/dev/stdout" || common.force) return;
  if (std::error_code absent; std::filesystem::is_regular_file(output, absent)) {
    throw InvalidArgument(output + " exists; --force replaces it");
  }
}

}  // namespace shoal::cli
