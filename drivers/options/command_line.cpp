#include "options/command_line.hpp"

#include <algorithm>
#include <boost/program_options.hpp>
#include <fstream>
#include <shoal/errors.hpp>
#include <sstream>

#include <shoal/io/messages.hpp>
#include "console/console.hpp"

namespace shoal::cli {
namespace {

namespace po = boost::program_options;

/// Adds a config file's options to `values`. Those already there, from the command line, win.
void store_config(const std::string& path, const po::options_description& options,
                  po::variables_map& values) {
  std::ifstream file(path);
  if (file.peek(); file.fail()) io::fail_with_errno("cannot read " + printable(path));
  try {
    po::store(po::parse_config_file(file, options), values);
  } catch (const po::error& error) {
    throw InvalidArgument(path + ": " + error.what());
  }
}

}  // namespace

CommandLine::CommandLine(std::string introduction, std::string example)
    : introduction_(std::move(introduction)), example_(std::move(example)) {}

void CommandLine::section(const std::string& title) { sections_.push_back({title, {}}); }

std::string CommandLine::default_text(double value) {
  std::ostringstream text;
  text << " (default " << value << ')';
  return text.str();
}

void CommandLine::add(Option option) { sections_.back().options.push_back(std::move(option)); }

void CommandLine::flag(const std::string& name, bool& target, const std::string& help) {
  // On the command line a flag has no text; in a config file it is "force = yes".
  add({name, "", help,
       [&](const std::string& text) { parse_value(text.empty() ? "yes" : text, target); }});
}

bool CommandLine::was_given(const std::string& name) const {
  return std::ranges::find(given_, name) != given_.end();
}

void CommandLine::set(const Option& option, const std::string& name, const std::string& text) {
  given_.push_back(name);
  try {
    if (text.empty() && !option.placeholder.empty()) throw InvalidArgument("the value is empty");
    option.set(text);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument("--" + name + ": " + error.what());
  }
}

bool CommandLine::parse(const Arguments& arguments) try {
  const auto ignore = [](const std::string& /*text*/) {};
  add({"config", "FILE", "more options, as lines of `name = value`; the command line wins",
       ignore});
  add({"help,h", "", "show this help", ignore});

  constexpr unsigned width = 100;
  po::options_description options(width);
  for (const Section& section : sections_) {
    po::options_description group(section.title, width);
    for (const Option& option : section.options) {
      auto* value = po::value<std::string>()->value_name(option.placeholder);
      if (option.placeholder.empty()) value->implicit_value("", "")->zero_tokens();
      group.add_options()(option.name.c_str(), value, option.help.c_str());
    }
    options.add(group);
  }

  // An abbreviation would change its meaning when an option is added.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const auto parsed = po::command_line_parser(arguments).options(options).style(style).run();
  operands_ = po::collect_unrecognized(parsed.options, po::include_positional);
  po::variables_map values;
  po::store(parsed, values);
  if (values.contains("help")) {
    std::ostringstream help;
    help << introduction_ << '\n' << options << "\nExample:\n  " << example_ << '\n';
    print(help.str());
    return false;
  }
  if (values.contains("config")) store_config(values["config"].as<std::string>(), options, values);
  for (const Section& section : sections_) {
    for (const Option& option : section.options) {
      const std::string name = option.name.substr(0, option.name.find(','));
      if (values.contains(name)) set(option, name, values[name].as<std::string>());
    }
  }
  return true;
} catch (const po::error& error) {
  throw InvalidArgument(std::string(error.what()) + "; see --help");
}

}  // namespace shoal::cli
