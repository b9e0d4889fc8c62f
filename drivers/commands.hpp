#pragma once

#include "options/command_line.hpp"

namespace shoal::cli {

// Each takes the arguments after its name, and throws if it fails.
void run_generate(const Arguments& arguments);
void run_stream(const Arguments& arguments);
void run_clever(const Arguments& arguments);
void run_macro(const Arguments& arguments);
void run_assign(const Arguments& arguments);
void run_info(const Arguments& arguments);

}  // namespace shoal::cli
