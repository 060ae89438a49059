// graphbsp generate: a made-up graph, with the same bytes at any number of ranks and threads.
#include <bit>
#include <cstring>

#include "graphbsp/core/error.hpp"
#include "src/cli/commands.hpp"
#include "src/cli/program/console.hpp"
#include "src/cli/shapes.hpp"
#include "src/io/result/text_output.hpp"
#include "src/library/machine.hpp"

namespace graphbsp {
namespace {

enum class Encoding { kEdgeList, kBin, kBinWeighted };

class Generate : public Tool {
 public:
  JobInfo info() const override {
    return {"generate", "Write a made-up graph", "social --scale 20 --output social.txt"};
  }

  void declare(Options& options) override {
    options.add_choice("SHAPE", shape_, shapes_, "The kind of graph").get = [] {
      return std::nullopt;
    };
    options.add("--scale", scale_, "Ids run from 0 to 2^N - 1").at_least(1).at_most(32);
    options.add("--edge-factor", edge_factor_, "Edges a vertex; about that many for social")
        .at_least(1)
        .at_most(1024);
    options.add("--weighted", weighted_, "Add weights from 1 to 255");
    options.add_choice("--format", encoding_, {"edgelist", "bin", "bin-weighted"},
                       "A name that ends in .bin implies bin");
    options.add("--output,-o", output_.path, "- for standard output (default SHAPE-SCALE.txt)")
        .shown_as("FILE");
    options.add("--seed", seed_, "Of all random choices");
    options.add("--threads", threads_, "For each rank (default the cores that it has to itself)")
        .at_least(1)
        .at_most(kMaxThreads);
    options.add("--quiet,-q", quiet_, "Print only errors");
  }

  int main(const Options& options, const std::function<void()>& parse) override {
    return parallel_main([&](Communicator& comm) {
      parse();
      settle(options);
      set_thread_count(threads_.value_or(default_threads(own_cores(comm))));
      write(comm);
    });
  }

 private:
  void settle(const Options& options) {
    if (!options.given("SHAPE")) throw bad_input("generate needs a shape, such as social");
    if (shape_ == Shape::kGrid || shape_ == Shape::kStar || shape_ == Shape::kChain) {
      options.refuse("--edge-factor", "does not apply to this shape");
    }
    const std::string ending = output_.path.extension();
    for (const char* other : {".h5", ".hdf5", ".mtx", ".graph"}) {
      if (ending != other) continue;
      throw bad_input("generate writes plain edges, not {}: pipe --output - to a converter", other);
    }
    if (!options.given("--format") && ending == ".bin") encoding_ = Encoding::kBin;
    if (weighted_ && encoding_ == Encoding::kBin) encoding_ = Encoding::kBinWeighted;
    weighted_ |= encoding_ == Encoding::kBinWeighted;
    output_.format = ResultFormat::kTsv;
    if (!output_.path.empty()) return;
    output_.overwrite = false;
    output_.path = fmt::format("{}-{}.{}", shapes_[raw(shape_)], scale_,
                               encoding_ == Encoding::kEdgeList ? "txt" : "bin");
  }

  void put(std::uint32_t source, std::uint32_t target, const ShapeMaker& maker, Lines& out) const {
    const std::uint32_t weight = weighted_ ? maker.weight(source, target) : 0;
    if (encoding_ == Encoding::kEdgeList) {
      out.number(source);
      out.number(target);
      if (weighted_) out.number(weight);
      out.end_line();
      return;
    }
    const std::array record{source, target, std::bit_cast<std::uint32_t>(float(weight))};
    const std::size_t bytes = sizeof(record) - (weighted_ ? 0 : sizeof(weight));
    std::memcpy(out.text().extend(bytes), record.data(), bytes);
  }

  void write(Communicator& comm) const {
    constexpr std::uint64_t kEdgesPerSlice = 1 << 17;
    const ShapeMaker maker(shape_, scale_, edge_factor_, seed_);
    Console console;
    Reporter reporter(comm, &console, quiet_ ? Verbosity::kQuiet : Verbosity::kNormal);
    OutputFile::check(comm, output_);
    OutputFile file(comm, output_);
    TextOutput text(file);
    PerThread<ShapeMaker::Edges> scratch;
    PerThread<std::uint64_t> counts;
    const std::uint64_t round = comm.sum(thread_count()) * kEdgesPerSlice / edge_factor_;
    for (std::uint64_t done = 0; done < maker.items(); done += round) {
      const std::uint64_t items = std::min(round, maker.items() - done);
      const std::uint64_t first = done + share_begin(items, comm.rank(), comm.size());
      const std::uint64_t end = done + share_begin(items, comm.rank() + 1, comm.size());
      text.add(end - first, [&](std::size_t i, Lines& out) {
        ShapeMaker::Edges& edges = scratch.mine();
        edges.clear();
        maker.add_edges(first + i, edges);
        counts.mine() += edges.size();
        for (const auto& [source, target] : edges) put(source, target, maker, out);
      });
      text.flush();
      if (reporter.progress_due(now())) reporter.show_progress(1.0 * done / maker.items(), 0);
    }
    file.commit();
    std::uint64_t edges = 0;
    counts.for_each([&](std::uint64_t count) { edges += count; });
    reporter.say(fmt::format("wrote {} to {} ({})", counted(comm.sum(edges), "edge"),
                             output_.path.string(), format_bytes(text.size())));
  }

  const std::vector<std::string> shapes_{"kronecker", "social", "grid",     "uniform",
                                         "star",      "chain",  "bipartite"};
  Shape shape_ = Shape::kKronecker;
  int scale_ = 16;
  std::uint32_t edge_factor_ = 16;
  bool weighted_ = false;
  Encoding encoding_ = Encoding::kEdgeList;
  Destination output_;
  std::uint64_t seed_ = 0;
  std::optional<int> threads_;
  bool quiet_ = false;
};

}  // namespace

std::unique_ptr<Tool> make_generate() { return std::make_unique<Generate>(); }

}  // namespace graphbsp
