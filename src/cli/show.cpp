// graphbsp show: a result as a table.
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/format.hpp"
#include "src/cli/check.hpp"
#include "src/cli/commands.hpp"
#include "src/cli/table.hpp"
#include "src/cli/views.hpp"
#include "src/io/prepared/prepared_graph.hpp"

namespace graphbsp {
namespace {

std::string heading(const StoredResult& result) {
  const auto count = [&](const std::string& plural, const std::string& noun) {
    return counted(static_cast<std::uint64_t>(result.number(plural)), noun, plural);
  };
  const auto seconds = [&](const char* name) { return format_seconds(result.number(name)); };
  return fmt::format("{}\n{}, {}; {}, {}; load {}, prepare {}, compute {}, write {}\n",
                     printable(result.text(result.facts().contains("command") ? "command" : "job")),
                     count("vertices", "vertex"), count("edges", "edge"), count("ranks", "rank"),
                     count("supersteps", "superstep"), seconds("seconds_load"),
                     seconds("seconds_prepare"), seconds("seconds_compute"),
                     seconds("seconds_write"));
}

class Show : public Tool {
 public:
  JobInfo info() const override {
    return {"show", "Print a result, or describe a prepared graph", "ppr.h5 --source 30 --top 20"};
  }

  void declare(Options& options) override {
    options.add("FILE", file_, "An HDF5 file that graphbsp wrote");
    options.add("--source,--vertex", selection_.sources, "The rows of these sources or vertices")
        .shown_as("ID");
    Option& top = options.add("--top", selection_.top, "The lines of a table").at_least(1);
    top.shown_as("N|all").set = [this, &top](const std::string& text) {
      selection_.top = text == "all" ? UINT64_MAX : top.whole_number(text, UINT64_MAX);
    };
    options.add("--path-to", target_, "The route that sssp or bfs found to it").shown_as("ID");
    options.add("--stats", statistics_, "Times and traffic, by superstep and by rank");
    options.add("--attributes", attributes_, "The options and facts of the run");
    options.add("--check", check_, "Read all of it, and verify its checksums");
  }

  int main(const Options& options, const std::function<void()>& parse) override {
    return serial_main([&] {
      parse();
      if (file_.empty()) throw bad_input("show needs a result file; see --help");
      options.at_most_one({"--source", "--path-to", "--stats", "--attributes", "--check"});
      options.at_most_one({"--top", "--path-to", "--attributes", "--check"});
      const StoredResult result(file_);
      print(heading(result) + view(result, options));
    });
  }

 private:
  std::string view(const StoredResult& result, const Options& options) const {
    constexpr std::uint64_t kStatisticsRows = 32;
    if (check_) return check_whole(result);
    if (attributes_) return all_attributes(result);
    if (statistics_) {
      return view_statistics(result, options.given("--top") ? selection_.top : kStatisticsRows);
    }
    if (!target_.empty()) return view_path(result, target_);
    if (result.text("job") == "partition") {
      for (const char* name : {"--source", "--top"}) {
        options.refuse(name, "does not apply to a prepared graph");
      }
      return describe_prepared(file_);
    }
    if (result.has("walk")) return view_walks(result, selection_);
    if (result.has("source")) return view_rankings(result, selection_);
    options.at_most_one({"--source", "--top"});
    return view_vertices(result, selection_);
  }

  static std::string all_attributes(const StoredResult& result) {
    std::string text = "\n";
    for (const auto& [name, value] : result.facts()) {
      if (std::holds_alternative<std::vector<double>>(value)) continue;  // --stats has those
      text += fmt::format("{:20} {}\n", printable(name), printable(to_text(value)));
    }
    return text;
  }

  std::string file_;
  RowChoice selection_;
  std::string target_;
  bool statistics_ = false;
  bool attributes_ = false;
  bool check_ = false;
};

}  // namespace

std::unique_ptr<Tool> make_show() { return std::make_unique<Show>(); }

}  // namespace graphbsp
