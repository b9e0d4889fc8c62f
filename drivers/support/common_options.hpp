#pragma once

#include <shoal/io/table_reader.hpp>
#include <shoal/stream_model.hpp>

#include "support/command_line.hpp"

namespace shoal::cli {

struct CommonOptions {
  std::uint64_t seed = StreamOptions{}.seed;
  std::optional<int> threads;
  bool skip_bad_rows = false;
  bool force = false;
  bool quiet = false;
  Arguments kokkos_flags;
};

/// Adds the options that every subcommand has, and parses. False if the help was asked for.
[[nodiscard]] bool parse_with_common(CommandLine& line, const Arguments& arguments,
                                     CommonOptions& common);

/// The options that settle how delimited text is written.
void add_text_options(CommandLine& line, io::ReadOptions& read);

[[nodiscard]] io::ReadOptions with_common(io::ReadOptions read, const CommonOptions& common);

/// Throws InvalidArgument if `output` is one of the inputs, which not even --force allows.
void require_not_input(const std::string& output, const Arguments& inputs);

/// Throws InvalidArgument if no output is named, or it is a file that may not be replaced.
void require_free_output(const std::string& output, const CommonOptions& common);

}  // namespace shoal::cli
