#include "src/io/text/headings.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "src/io/text/values.hpp"

namespace graphbsp {
namespace {

// By Heading. Each list has a space around every word.
constexpr std::array<std::string_view, raw(Heading::kUnknown)> kWords{
    " source src from origin von quelle origen origine ",
    " target tgt trg dst dest destination to nach ziel destino cible ",
    " user customer ",
    " item movie product artist song track book isbn ",
    " node nodes vertex vertices name names u v i j x col column var start end head tail parent "
    "child follower followee followed following sender receiver recipient citing cited author "
    "paper person friend actor page url gene genes protein symbol interactor tf regulator drug "
    "disease airport city station subject object seed seeds sources member query ",
    " id ids ",
    " weight weights wt w cost distance dist length rating capacity ",
    " score value strength count frequency freq amount confidence similarity probability "
    "duration plays km miles minutes travel ",
    " time timestamp ts date datetime unixtime epoch year month day hour dt created updated ",
    " edge link index idx row key type label relation relationship predicate interaction "
    "unnamed "};

/// Words that say nothing beside another: "source node id" is a source.
constexpr std::string_view kFillers =
    " id ids uid nid idx index key name node vertex edge link no number a b ";

constexpr std::string_view kPairs =
    " u/v i/j row/col start/end head/tail parent/child child/parent follower/followee "
    "follower/followed follower/following sender/receiver sender/recipient citing/cited "
    "cited/citing user/friend subject/object tf/target regulator/target drug/target ";

bool lists(std::string_view words, std::string_view word) {
  return words.contains(fmt::format(" {} ", word));
}

Heading classify_word(std::string_view word) {
  const auto has_it = [&](std::string_view words) { return lists(words, word); };
  return static_cast<Heading>(std::ranges::find_if(kWords, has_it) - kWords.begin());
}

/// In lower case, without a unit in brackets: "from", "node" and "id" of FromNodeId.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  unsigned char previous = ' ';
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c >= 0x80; };
  for (const unsigned char c : text.substr(0, text.find_first_of("([", 1))) {
    const bool hump = std::isupper(c) != 0 && std::islower(previous) != 0;
    if (is_letter(c) && (hump || !is_letter(previous))) words.emplace_back();
    if (is_letter(c)) words.back() += static_cast<char>(std::tolower(c));
    previous = c;
  }
  return words;
}

bool has_word_of(std::string_view words, std::string_view text) {
  return std::ranges::any_of(words_of(text), [&](const auto& word) { return lists(words, word); });
}

/// The word that counts: "from" in FromNodeId, "date" in "rating date". Empty for other phrases.
std::string main_word(std::string_view text) {
  std::vector<std::string> words = words_of(text);
  if (words.empty() || is_digit(text[0])) return "";
  if (words[0] == "travel") return words[0];
  std::string first = words[0];
  std::erase_if(words, [](const std::string& word) { return lists(kFillers, word); });
  if (words.empty()) return first;
  for (const Heading kind :
       {Heading::kTime, Heading::kWeight, Heading::kMeasure, Heading::kLabel}) {
    const auto telling = std::ranges::find(words, kind, classify_word);
    if (telling != words.end()) return *telling;
  }
  if (words.size() > 2 || (words.size() == 2 && classify_word(words[1]) > Heading::kId)) return "";
  for (const std::string_view ending : {"id", "node", "name"}) {
    if (words[0].size() > ending.size() + 1 && words[0].ends_with(ending)) {
      return words[0].substr(0, words[0].size() - ending.size());
    }
  }
  return words[0];
}

}  // namespace

bool head_source_and_target(std::string_view first, std::string_view second) {
  const std::vector<std::string> one = words_of(first);
  const std::vector<std::string> other = words_of(second);
  return one.size() > 1 && one.size() == other.size() &&
         classify_heading(first) == Heading::kUnknown &&
         classify_word(one[0]) == Heading::kSource && classify_word(other[0]) == Heading::kTarget &&
         std::equal(one.begin() + 1, one.end(), other.begin() + 1);
}

Heading classify_heading(std::string_view text) { return classify_word(main_word(text)); }

bool head_two_ends(std::string_view first, std::string_view second) {
  if (first.starts_with('#')) first.remove_prefix(1);
  if (first == "_c0" && second == "_c1") return true;  // as Spark names them
  const auto [low, high] = std::minmax({classify_heading(first), classify_heading(second)});
  return (low == Heading::kSource && high == Heading::kTarget) ||
         (low == Heading::kUser && high == Heading::kItem) ||
         (low > Heading::kTarget && high <= Heading::kId && are_twins(first, second)) ||
         lists(kPairs, main_word(first) + "/" + main_word(second));
}

bool heads_a_list(std::string_view text) {
  return text == "V1" ||
         (classify_heading(text) <= Heading::kId && std::ranges::none_of(text, is_digit));
}

bool heads_sets(std::string_view text) {
  return has_word_of(" set sets setid setname geneset genesets seedset seedsets ", text);
}

bool heads_groups(std::string_view text) {
  return has_word_of(
      " community cluster component partition group module pathway term class category topic label "
      "basket cart ",
      text);
}

bool heads_codes(std::string_view text) {
  const Heading heading = classify_heading(text);
  return !is_weight(heading) && (heading == Heading::kLabel ||
                                 has_word_of(" id ids uid eid osmid suid entrez rank ", text));
}

bool are_of_a_series(std::string_view one, std::string_view other) {
  const std::size_t digit = one.find_first_of("0123456789");
  if (digit >= other.size()) return one.size() == 1 && other.size() == 1 && !is_digit(other[0]);
  return digit > 0 && one.substr(0, digit) == other.substr(0, digit) && is_digit(other[digit]);
}

bool are_twins(std::string_view first, std::string_view second) {
  if (first.size() != second.size() || first.size() < 2 || first == second) return false;
  const std::size_t at = std::ranges::mismatch(first, second).in1 - first.begin();
  return first.substr(at + 1) == second.substr(at + 1) &&
         lists(" 12 01 AB ab ", std::string{first[at], second[at]});
}

bool is_word(std::string_view cell) {
  return !cell.empty() && !is_digit(cell[0]) && !looks_numeric(cell) && !is_missing(cell);
}

}  // namespace graphbsp
