#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <shoal/enum_names.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "options/values.hpp"

namespace shoal::cli {

using Arguments = std::vector<std::string>;

/// Parses the options of a subcommand, each of which is bound to the variable that it sets. It adds
/// --help and --config, and keeps Boost's headers in one source file.
class CommandLine {
 public:
  /// The help shows `introduction`, then the options, then `example`.
  CommandLine(std::string introduction, std::string example);

  /// Starts a heading in the help.
  void section(const std::string& title);

  /// Adds an option that sets `target`. A name such as "output,o" gives it a short form too. If the
  /// target is a plain number, the help shows its current value as the default.
  template <class T>
  void option(const std::string& name, const std::string& placeholder, T& target,
              std::string help) {
    if constexpr (std::is_arithmetic_v<T>) help += default_text(static_cast<double>(target));
    add({name, placeholder, std::move(help),
         [&](const std::string& text) { parse_value(text, target); }});
  }

  /// Adds an option whose target stays unset unless it is given. The help shows `usual` as the
  /// default.
  template <class T>
  void option(const std::string& name, const std::string& placeholder, std::optional<T>& target,
              const std::string& help, T usual) {
    option(name, placeholder, target, help + default_text(static_cast<double>(usual)));
  }
  /// Takes the name of an enumerator, among those that `is_allowed` accepts if that is given.
  template <NamedEnum Enum>
  void choice(const std::string& name, std::optional<Enum>& target, const std::string& help,
              bool (*is_allowed)(Enum) = nullptr) {
    add({name, "NAME", help, [&target, is_allowed](const std::string& text) {
           target = named<Enum>(text, is_allowed);
         }});
  }
  void flag(const std::string& name, bool& target, const std::string& help);

  /// Sets the variables, and returns false if it printed the help instead.
  [[nodiscard]] bool parse(const Arguments& arguments);

  [[nodiscard]] const Arguments& operands() const { return operands_; }
  [[nodiscard]] bool was_given(const std::string& name) const;

 private:
  struct Option {
    std::string name;
    std::string placeholder;  ///< empty for a flag
    std::string help;
    std::function<void(const std::string&)> set;
  };
  struct Section {
    std::string title;
    std::vector<Option> options;
  };

  static std::string default_text(double value);
  void add(Option option);
  void set(const Option& option, const std::string& name, const std::string& text);

  std::string introduction_;
  std::string example_;
  std::vector<Section> sections_;
  Arguments operands_;
  std::vector<std::string> given_;
};

}  // namespace shoal::cli
