#include "options/common_options.hpp"

#include <shoal/each_rank.hpp>
#include <shoal/errors.hpp>

#include "process/job.hpp"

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
  line.option("missing", "LIST", read.missing,
              "further values that stand for a missing one, in any format, such as -200,-9999");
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

void require_same_call(const Arguments& words) {
  if (same_on_all_ranks(job_ranks(), words)) return;
  throw InvalidArgument(
      "the ranks were given different calls; set SHOAL_NO_MPI=1 for separate runs");
}

void require_folder(const std::string& output, const std::string& placeholder) {
  if (!output.empty() && output != "-") return;
  throw InvalidArgument("name a folder for the result with -o " + placeholder);
}

}  // namespace shoal::cli
