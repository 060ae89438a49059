#include "src/cli/stored_result.hpp"

#include <charconv>
#include <cstdlib>

#include "graphbsp/core/error.hpp"
#include "src/io/result/result_sink.hpp"
#include "src/io/text/values.hpp"

namespace graphbsp {

StoredResult::StoredResult(const std::filesystem::path& path) : Reader(path), facts_(attributes()) {
  if (!facts_.contains("job") || !facts_.contains("format_version")) {
    throw bad_input("{} is HDF5, but graphbsp did not write it", name());
  }
  if (text("job") == "partition") return;  // a format of its own
  if (number("format_version") > kResultFormatVersion) {
    throw bad_input("{} has format {}, which needs a later graphbsp", name(),
                    text("format_version"));
  }
  if (has("names")) names_.emplace(*this, "names");
  if (has("side")) {
    const Series<std::int64_t> sides(*this, "side");
    first_of_side_1_ = sides.lower_bound(1, 0, sides.size());
  }
}

std::string StoredResult::text(const std::string& attribute) const {
  return facts_.contains(attribute) ? to_text(facts_.at(attribute)) : "";
}

double StoredResult::number(const std::string& attribute) const {
  return std::strtod(text(attribute).c_str(), nullptr);
}

std::string StoredResult::label(std::int64_t id) const {
  if (id < 0) return "-";
  if (!names_) return std::to_string(id);
  if (!first_of_side_1_) return (*names_)[id];
  return fmt::format("{} (side {})", (*names_)[id], std::uint64_t(id) < *first_of_side_1_ ? 0 : 1);
}

std::vector<std::int64_t> StoredResult::ids_of(const std::string& typed) const {
  if (!names_) {
    std::int64_t id = -1;
    const char* end = typed.data() + typed.size();
    if (std::from_chars(typed.data(), end, id).ptr != end || id < 0) return {};
    return {id};
  }
  std::vector<std::int64_t> ids;
  const std::uint64_t middle = first_of_side_1_.value_or(names_->size());
  const auto find_on_both_sides = [&](const std::string& name) {
    for (const auto id :
         {names_->find(name, 0, middle), names_->find(name, middle, names_->size())}) {
      if (id) ids.push_back(static_cast<std::int64_t>(*id));
    }
  };
  find_on_both_sides(typed);  // a name that was quoted in the input keeps its outer blanks
  if (ids.empty()) find_on_both_sides(stored_name(typed));
  return ids;
}

}  // namespace graphbsp
