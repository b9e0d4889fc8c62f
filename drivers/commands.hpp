#pragma once

#include "options/command_line.hpp"

namespace shoal::cli {

// These functions run the subcommands of `shoal`. Each takes the arguments after the subcommand's
// name, and throws if it fails.
void run_generate(const Arguments& arguments);
void run_stream(const Arguments& arguments);
void run_clever(const Arguments& arguments);
void run_macro(const Arguments& arguments);
void run_assign(const Arguments& arguments);
void run_info(const Arguments& arguments);

}  // namespace shoal::cli
