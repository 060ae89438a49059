// A job's options, declared once. The table drives the command line, Python's keywords, help,
// checks, the result's attributes and what a checkpoint must agree with.
#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graphbsp/io/attributes.hpp"

namespace graphbsp {

struct Option {
  enum class Arity { kFlag, kOne, kMany };
  /// What a file that the option names holds. From a program, such data can come in memory too.
  enum class Input { kNone, kVertices, kSeedSets, kPairs, kMatrix, kGraph };
  /// A graph that is kept for many jobs takes its options once, and each job then takes its own.
  enum class Scope { kJob, kGraph, kBoth, kCommandLine };
  struct Bound {
    double value;
    bool included;
  };

  Option& at_least(double least) { return with(lower, Bound{least, true}); }
  Option& at_most(double most) { return with(upper, Bound{most, true}); }
  Option& above(double bound) { return with(lower, Bound{bound, false}); }
  Option& below(double bound) { return with(upper, Bound{bound, false}); }
  Option& one_of(const std::vector<std::string>& words) { return with(choices, words); }
  /// What stands for the value in the help, such as FILE.
  Option& shown_as(const std::string& word) { return with(placeholder, word); }
  /// The attribute's name, where "--first-source" should not become "first_source".
  Option& stored_as(const std::string& key) { return with(attribute, key); }
  /// The value may name a file: no output overwrites it, and a checkpoint depends on its contents.
  Option& reads_file(Input holds = Input::kVertices) { return with(input, holds); }
  Option& scoped(Scope where) { return with(scope, where); }
  /// No dataset depends on it, so a run may resume with another value.
  Option& incidental() { return with(shapes_result, false); }

  /// Takes the values that the user gave, if any, and refuses wrong ones.
  void assign(const std::vector<std::string>& values);
  /// These refuse what is no such number, or is out of bounds, naming the option.
  std::uint64_t whole_number(const std::string& text, std::uint64_t most) const;
  double real_number(const std::string& text) const;

  std::string name;       // the first spelling
  std::string spellings;  // all of them, between commas
  std::string help;
  std::string group;
  std::string placeholder;
  std::string attribute;
  Arity arity = Arity::kOne;
  std::optional<Bound> lower;
  std::optional<Bound> upper;
  std::vector<std::string> choices;
  Input input = Input::kNone;
  Scope scope = Scope::kJob;
  bool shapes_result = true;
  bool given = false;
  /// The job has no use for it, as `Options::refuse` has found.
  mutable bool refused = false;
  std::function<void(const std::string&)> set;    // called for each value given
  std::function<std::optional<Attribute>()> get;  // nothing where the option has no value

 private:
  template <class Field, class Value>
  Option& with(Field& field, const Value& value) {
    field = value;
    return *this;
  }
};

class Options {
 public:
  /// `spellings` is like "--walks,-w,--walkspersource", or a bare word for a positional argument.
  /// `value` holds the default and must outlive the table. It is a bool (a flag), an integer (never
  /// negative), a double, a string, a path, an optional of those, or a vector of strings or paths.
  template <class T>
  Option& add(const std::string& spellings, T& value, const std::string& help) {
    Option& option = add_row(spellings, help);
    shape(option, &value);
    option.set = [&option, &value](const std::string& text) { parse(option, text, value); };
    option.get = [&value] { return attribute_of(value); };
    return option;
  }

  /// An enum whose values 0, 1, ... are typed as `words`.
  template <class Enum>
  Option& add_choice(const std::string& spellings, Enum& value,
                     const std::vector<std::string>& words, const std::string& help) {
    Option& option = add_row(spellings, help).one_of(words);
    option.set = [&value, words](const std::string& text) {
      for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i] == text) value = static_cast<Enum>(i);
      }
    };
    option.get = [&value, words] { return Attribute(words[static_cast<std::size_t>(value)]); };
    return option;
  }

  Option& add_flag(const std::string& spellings, const std::string& help,
                   const std::function<void()>& action);
  /// An option whose `set` and `get` the caller provides.
  Option& add_row(const std::string& spellings, const std::string& help);
  /// The heading in the help for the options that are added next.
  void begin_group(const std::string& heading) { group_ = heading; }

  /// Whether the user gave the option whose first spelling is `name`.
  bool given(std::string_view name) const;
  /// Its present value, or "".
  std::string text(std::string_view name) const;
  /// Refuses `name`, if it was given, as in "--epsilon applies only to --method push".
  void refuse(std::string_view name, std::string_view reason) const;
  /// Whether the job would have refused it. A kept graph then runs the job without it.
  bool would_refuse(std::string_view name) const { return find(name).refused; }
  /// Refuses two or more of these options together.
  void at_most_one(const std::vector<std::string_view>& names) const;
  /// Leaves an option that has no effect in this run out of the attributes.
  void forget(std::string_view name);

  const std::deque<Option>& rows() const { return rows_; }
  std::deque<Option>& rows() { return rows_; }

 private:
  const Option& find(std::string_view name) const;

  template <class T>
  static void shape(Option& option, const T* /*kind*/) {
    if constexpr (std::same_as<T, bool>) option.arity = Option::Arity::kFlag;
    option.placeholder =
        std::string(std::integral<T> ? "N" : (std::floating_point<T> ? "X" : "TEXT"));
  }
  template <class T>
  static void shape(Option& option, const std::optional<T>* /*kind*/) {
    shape(option, static_cast<const T*>(nullptr));
  }
  template <class T>
  static void shape(Option& option, const std::vector<T>* /*kind*/) {
    shape(option, static_cast<const T*>(nullptr));
    option.arity = Option::Arity::kMany;
  }

  template <class T>
  static void parse(const Option& option, const std::string& text, T& value) {
    if constexpr (std::same_as<T, bool>) {
      value = true;
    } else if constexpr (std::integral<T>) {
      value = static_cast<T>(option.whole_number(text, std::numeric_limits<T>::max()));
    } else if constexpr (std::floating_point<T>) {
      value = option.real_number(text);
    } else if constexpr (requires { value.has_value(); }) {
      parse(option, text, value.emplace());
    } else if constexpr (requires { value.emplace_back(); }) {
      parse(option, text, value.emplace_back());
    } else {
      value = text;
    }
  }

  template <class T>
  static std::optional<Attribute> attribute_of(const T& value) {
    if constexpr (std::integral<T>) {
      if (static_cast<std::int64_t>(value) < 0) return static_cast<std::uint64_t>(value);
      return static_cast<std::int64_t>(value);
    } else if constexpr (std::floating_point<T>) {
      return static_cast<double>(value);
    } else if constexpr (requires { value.has_value(); }) {
      return value ? attribute_of(*value) : std::nullopt;
    } else if (value.empty()) {
      return std::nullopt;
    } else if constexpr (std::convertible_to<T, std::string>) {
      return std::string(value);
    } else {
      return std::vector<std::string>(value.begin(), value.end());
    }
  }

  std::deque<Option> rows_;
  std::string group_ = "Options";
};

}  // namespace graphbsp
