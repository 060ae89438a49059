// CLI11 only splits the words; the table reads the values.
#include "src/cli/program/arguments.hpp"

#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstring>

#include "graphbsp/core/error.hpp"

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

std::string shell_quoted(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || std::strchr("_-+=.,/:@%", c);
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return fmt::format("'{}'", boost::replace_all_copy(word, "'", "'\\''"));
}

std::string list_options(const Options& options) {
  constexpr std::size_t kColumn = 32;
  std::string text;
  std::string_view group;
  for (const Option& option : options.rows()) {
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

}  // namespace

void parse_arguments(Options& options, const Arguments& arguments) {
  std::deque<Option>& rows = options.rows();
  CLI::App app;
  app.set_help_flag();
  std::vector<const CLI::Option*> declared;
  declared.reserve(rows.size());
  // Newer CLI11 refuses --q beside -q if a configuration file could name both.
  for (const Option& option : rows) declared.push_back(declare(app, option)->configurable(false));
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
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<std::string> values = declared[i]->results();
    for (std::string& value : values) std::erase(value, '\0');
    rows[i].assign(values);
  }
}

std::string as_typed(std::string command, const Arguments& arguments) {
  for (const std::string& word : arguments) command += ' ' + shell_quoted(word);
  return command;
}

bool asks_for_help(const Arguments& arguments) {
  return std::ranges::any_of(
      arguments, [](const std::string& word) { return word == "--help" || word == "-h"; });
}

std::string help_text(const std::string& command, const JobInfo& info, const std::string& operands,
                      const Options& options) {
  return fmt::format(
      "{}\n\nUsage: {} {} [options]\n{}{}", info.summary, command, operands,
      info.example.empty() ? "" : fmt::format("Example: {} {}\n", command, info.example),
      list_options(options));
}

}  // namespace graphbsp
