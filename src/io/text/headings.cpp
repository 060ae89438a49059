#include "src/io/text/headings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <string>
#include <vector>

namespace graphbsp {
namespace {

// Each list has a space around every word.
constexpr std::array<std::pair<Heading, std::string_view>, 7> kWords{{
    {Heading::kSource, " source src from origin von quelle origen origine "},
    {Heading::kTarget, " target tgt trg dst dest destination to nach ziel destino cible "},
    {Heading::kTime, " time timestamp ts date datetime unixtime epoch year day created updated "},
    {Heading::kWeight, " weight weights wt w cost distance dist length rating capacity "},
    {Heading::kMeasure,
     " score value strength count frequency freq amount confidence similarity probability "
     "duration plays km miles minutes "},
    {Heading::kAttribute,
     " edge link index idx row key type label relation relationship interaction unnamed "},
    {Heading::kVertex,
     " node nodes vertex vertices id ids name names u v i j start end head tail sink parent child "
     "follower followee followed following sender receiver recipient citing cited user item movie "
     "product customer artist song track book isbn author paper person friend actor page url gene "
     "genes protein symbol interactor tf regulator drug disease airport city station subject "
     "object set sets geneset group pathway seed seeds sources member query "},
}};

/// Words that say nothing beside another: "source node id" is a source.
constexpr std::string_view kFillers = " id ids nid name node vertex no number ";

bool lists(std::string_view words, std::string_view word) {
  return words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

Heading classify_word(std::string_view word) {
  for (const auto& [heading, words] : kWords) {
    if (lists(words, word)) return heading;
  }
  for (const std::string_view ending : {"id", "node", "name"}) {
    if (word.size() > ending.size() + 1 && word.ends_with(ending)) {
      return classify_word(word.substr(0, word.size() - ending.size()));
    }
  }
  return Heading::kUnknown;
}

/// "FromNodeId" and "from_node_id" both give from, node, id.
std::vector<std::string> words_in(std::string_view text) {
  std::vector<std::string> words;
  unsigned char previous = ' ';
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c >= 0x80; };
  for (const unsigned char c : text.substr(0, text.find_first_of("([", 1))) {
    if (in_word(c)) {
      if (!in_word(previous) || (std::isupper(c) != 0 && std::islower(previous) != 0)) {
        words.emplace_back();
      }
      words.back() += static_cast<char>(std::tolower(c));
    }
    previous = c;
  }
  return words;
}

}  // namespace

Heading classify_heading(std::string_view text) {
  constexpr std::size_t kLongestHeading = 64;
  if (text.size() > kLongestHeading) return Heading::kUnknown;
  std::vector<std::string> words = words_in(text);
  if (words.empty()) return Heading::kUnknown;
  const std::string first = words[0];
  std::erase_if(words, [](const std::string& word) { return lists(kFillers, word); });
  if (words.size() <= 1) return classify_word(words.empty() ? first : words[0]);

  // Of several words the most telling counts: "rating date" is a time, "edge weight" a weight.
  const auto has = [&](Heading heading) {
    return std::any_of(words.begin(), words.end(),
                       [&](const std::string& word) { return classify_word(word) == heading; });
  };
  if (has(Heading::kTime)) return first == "travel" ? Heading::kMeasure : Heading::kTime;
  for (const Heading heading : {Heading::kWeight, Heading::kMeasure, Heading::kAttribute}) {
    if (has(heading)) return heading;
  }
  if (words.size() == 2 && classify_word(words[1]) == Heading::kVertex) {
    return classify_word(words[0]);  // "source airport", "gene symbol"
  }
  return Heading::kUnknown;
}

bool is_missing_value(std::string_view text) {
  constexpr std::string_view kMarks = " - -- ? . na n/a nan null none \\n inf -inf infinity ";
  return text.empty() || text[0] == '#' ||
         (text.size() < 10 && lists(kMarks, boost::to_lower_copy(std::string(text))));
}

}  // namespace graphbsp
