// The option table on the command line. CLI11 only splits the words; the table reads the values.
#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <boost/algorithm/string/case_conv.hpp>

#include "graphbsp/core/error.hpp"
#include "graphbsp/run/options.hpp"

namespace graphbsp {
namespace {

CLI::Option* declare(CLI::App& app, const Option& option) {
  if (option.arity == Option::Arity::kFlag) {
    return app.add_flag(option.spellings)->description(option.help)->disable_flag_override();
  }
  CLI::Option* declared = app.add_option(option.spellings)->description(option.help)->take_all();
  if (option.arity == Option::Arity::kMany) declared->expected(1, -1)->allow_extra_args();
  return declared;
}

/// CLI11 would take `[deleted]` for a list. A NUL, which no argument holds, keeps it from that.
std::vector<std::string> shielded_and_reversed(const std::vector<std::string>& arguments) {
  std::vector<std::string> words(arguments.rbegin(), arguments.rend());
  for (std::string& word : words) {
    if (word.ends_with(']')) word += '\0';
  }
  return words;
}

void assign(Option& option, const std::vector<std::string>& values) {
  option.given = !values.empty();
  if (option.arity == Option::Arity::kOne && values.size() > 1) {
    throw bad_input("{} is given more than once", option.name);
  }
  for (std::string value : values) {
    std::erase(value, '\0');
    if (value.empty()) throw bad_input("{} is given an empty value", option.name);
    if (!option.choices.empty()) {
      boost::to_lower(value);
      if (std::ranges::count(option.choices, value) == 0) {
        throw bad_input("{} is one of '{}', not '{}'", option.name,
                        fmt::join(option.choices, "', '"), value);
      }
    }
    option.set(value);
  }
}

}  // namespace

void Options::parse(const std::vector<std::string>& arguments) {
  CLI::App app;
  app.set_help_flag();
  std::vector<const CLI::Option*> declared;
  declared.reserve(rows_.size());
  // Newer CLI11 refuses --q beside -q if a configuration file could name both.
  for (const Option& option : rows_) declared.push_back(declare(app, option)->configurable(false));
  app.allow_extras();
  try {
    app.parse(shielded_and_reversed(arguments));
  } catch (const CLI::ParseError& error) {
    throw bad_input("{}; see --help", error.what());
  }
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    throw bad_input("{} '{}'; see --help",
                    extra.starts_with('-') ? "there is no option" : "unexpected argument",
                    extra.c_str());
  }
  for (std::size_t i = 0; i < rows_.size(); ++i) assign(rows_[i], declared[i]->results());
}

std::string Options::help() const {
  constexpr std::size_t kColumn = 32;
  std::string text;
  std::string_view group;
  for (const Option& option : rows_) {
    if (option.group != group) text += fmt::format("\n{}:\n", group = option.group);
    std::string usage = "  " + CLI::detail::find_and_replace(option.spellings, ",", ", ");
    if (!option.choices.empty()) {
      usage += fmt::format(" {}", fmt::join(option.choices, "|"));
    } else if (option.arity != Option::Arity::kFlag && option.name.starts_with('-')) {
      usage += " " + option.placeholder;
    }
    if (option.arity == Option::Arity::kMany) usage += "...";
    if (usage.size() + 2 > kColumn) usage += "\n" + std::string(kColumn, ' ');
    text += fmt::format("{:{}}{}", usage, kColumn, option.help);
    const std::optional<Attribute> value = option.get();
    if (value && option.arity != Option::Arity::kFlag) {
      text += fmt::format(" (default {})", to_text(*value));
    }
    text += '\n';
  }
  return text;
}

}  // namespace graphbsp
