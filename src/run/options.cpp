#include "graphbsp/run/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <cmath>

#include "graphbsp/core/error.hpp"

namespace graphbsp {
namespace {

template <class T>
std::errc read_whole(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return end == text.end() ? error : std::errc::invalid_argument;
}

void check_bounds(const Option& option, double value, const std::string& text) {
  const auto& [lower, upper] = std::tie(option.lower, option.upper);
  if (lower && (lower->included ? value < lower->value : value <= lower->value)) {
    throw bad_input("{} must be {} {}, not {}", option.name, lower->included ? "at least" : "above",
                    lower->value, text);
  }
  if (upper && (upper->included ? value > upper->value : value >= upper->value)) {
    throw bad_input("{} must be {} {}, not {}", option.name, upper->included ? "at most" : "below",
                    upper->value, text);
  }
}

}  // namespace

void Option::assign(const std::vector<std::string>& values) {
  given = !values.empty();
  if (arity == Arity::kOne && values.size() > 1)
    throw bad_input("{} is given more than once", name);
  for (std::string value : values) {
    if (value.empty()) throw bad_input("{} is given an empty value", name);
    if (!choices.empty()) {
      boost::to_lower(value);
      if (!std::ranges::contains(choices, value)) {
        throw bad_input("{} is one of '{}', not '{}'", name, fmt::join(choices, "', '"), value);
      }
    }
    set(value);
  }
}

std::uint64_t Option::whole_number(const std::string& text, std::uint64_t most) const {
  std::uint64_t value = 0;
  std::errc error = read_whole(text, value);
  if (double real = 0; error == std::errc::invalid_argument &&
                       read_whole(text, real) == std::errc{} && real >= 0 && real < 0x1p53 &&
                       real == std::floor(real)) {
    value = static_cast<std::uint64_t>(real);  // as in 1e6
    error = {};
  }
  if (error == std::errc::invalid_argument) {
    throw bad_input("{} needs a whole number that is not negative, not '{}'", name, text);
  }
  check_bounds(*this, error == std::errc{} ? static_cast<double>(value) : HUGE_VAL, text);
  if (error != std::errc{} || value > most) {
    throw bad_input("{} must be at most {}, not {}", name, most, text);
  }
  return value;
}

double Option::real_number(const std::string& text) const {
  double value = 0;
  if (read_whole(text, value) != std::errc{} || !std::isfinite(value)) {
    throw bad_input("{} needs a number, not '{}'", name, text);
  }
  check_bounds(*this, value, text);
  return value;
}

Option& Options::add_row(const std::string& spellings, const std::string& help) {
  Option& option = rows_.emplace_back();
  option.spellings = spellings;
  option.name = spellings.substr(0, spellings.find(','));
  option.help = help;
  option.group = group_;
  option.attribute = option.name.substr(option.name.find_first_not_of('-'));
  std::ranges::replace(option.attribute, '-', '_');
  option.get = [] { return std::nullopt; };
  return option;
}

Option& Options::add_flag(const std::string& spellings, const std::string& help,
                          const std::function<void()>& action) {
  Option& option = add_row(spellings, help);
  option.arity = Option::Arity::kFlag;
  option.set = [action](const std::string&) { action(); };
  return option;
}

const Option& Options::find(std::string_view name) const {
  const auto option = std::ranges::find(rows_, name, &Option::name);
  if (option == rows_.end()) throw failure("the option {} was never declared", name);
  return *option;
}

bool Options::given(std::string_view name) const { return find(name).given; }

std::string Options::text(std::string_view name) const {
  const std::optional<Attribute> value = find(name).get();
  return value ? to_text(*value) : "";
}

void Options::refuse(std::string_view name, std::string_view reason) const {
  find(name).refused = true;
  if (given(name)) throw bad_input("{} {}", name, reason);
}

void Options::at_most_one(const std::vector<std::string_view>& names) const {
  std::vector<std::string_view> present = names;
  std::erase_if(present, [&](std::string_view name) { return !given(name); });
  if (present.size() > 1) throw bad_input("give only one of {}", fmt::join(present, " and "));
}

void Options::forget(std::string_view name) {
  const_cast<Option&>(find(name)).get = [] { return std::nullopt; };
}

}  // namespace graphbsp
