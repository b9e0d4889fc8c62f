#pragma once

#include <shoal/io/table_reader.hpp>
#include <shoal/stream_model.hpp>

#include "options/command_line.hpp"

namespace shoal::cli {

struct CommonOptions {
  std::uint64_t seed = StreamOptions{}.seed;
  std::optional<int> threads;
  bool skip_bad_rows = false;
  bool force = false;
  bool quiet = false;
  Arguments kokkos_flags;
};

/// Adds the options that every subcommand has, and parses. Returns false if the help was asked for.
[[nodiscard]] bool parse_with_common(CommandLine& line, const Arguments& arguments,
                                     CommonOptions& common);

/// Adds the options that settle how delimited text is written.
void add_text_options(CommandLine& line, io::ReadOptions& read);

/// Returns `read` with the threads and --skip-bad-rows of the command line.
[[nodiscard]] io::ReadOptions with_common(io::ReadOptions read, const CommonOptions& common);

/// Throws InvalidArgument unless all ranks have these same words. They call it together.
void require_same_call(const Arguments& words);

/// Throws InvalidArgument unless the option -o has named a folder, which the help calls
/// `placeholder`.
void require_folder(const std::string& output, const std::string& placeholder = "DIR");

}  // namespace shoal::cli
