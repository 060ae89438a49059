#include "graphbsp/run/load_graph.hpp"

#include <charconv>
#include <cstring>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/partition/build_graph.hpp"

namespace graphbsp {

LoadedGraph load_graph(Communicator& comm, const GraphOptions& options,
                       const ChooseResidence& choose_residence) {
  const PhaseScope phase(Phase::kLoad);
  const GraphFormat format = options.format.value_or(GraphFormat::kEdgeList);
  const bool text = format == GraphFormat::kEdgeList;
  if (!text && format < GraphFormat::kBin) throw bad_input("cannot read {}", name_of(format));
  const bool weighted = options.weights != WeightUse::kIgnored;
  RawGraph input;
  input.undirected = options.undirected;
  input.reverse = options.reverse;
  input.keep_duplicates = options.keep_duplicates;
  constexpr std::size_t kPiece = 3 << 18;
  for (const std::string& path : options.files) {
    const File file(path, File::Mode::kRead);
    const std::uint64_t size = file.size();
    parallel_for((size + kPiece - 1) / kPiece, [&](std::size_t piece) {
      if (static_cast<int>(piece % comm.size()) != comm.rank()) return;
      const std::uint64_t first = piece * kPiece - (text && piece > 0 ? 1 : 0);
      const std::uint64_t last = std::min(size, (piece + 1) * kPiece);
      std::string bytes(std::min(size, last + kKiB) - first, '\0');
      file.read(first, std::as_writable_bytes(std::span(bytes)));
      bytes += '\n';
      std::vector<Edge> edges;
      std::vector<Weight> weights;
      for (std::size_t at = text && piece > 0 ? bytes.find('\n') + 1 : 0; at < last - first;) {
        if (!text) {
          std::uint32_t words[3] = {};
          const std::size_t record = format == GraphFormat::kBin ? 8 : 12;
          std::memcpy(words, &bytes[at], record);
          edges.push_back({VertexId{words[0]}, VertexId{words[1]}});
          if (weighted && format == GraphFormat::kBinWeighted) {
            weights.push_back(std::bit_cast<float>(words[2]));
          }
          at += record;
          continue;
        }
        const char* end = &bytes[bytes.find('\n', at)];
        std::int64_t source = 0;
        std::int64_t target = 0;
        Weight weight = 0;
        if (auto read = std::from_chars(&bytes[at], end, source); read.ec == std::errc{}) {
          read = std::from_chars(std::min(read.ptr + 1, end), end, target);
          edges.push_back({VertexId{source}, VertexId{target}});
          if (weighted && read.ptr + 1 < end) {
            std::from_chars(read.ptr + 1, end, weight);
            weights.push_back(weight);
          }
        }
        at = end - bytes.data() + 1;
      }
      input.log->add(edges, weights);
    });
  }
  for (std::int64_t id = comm.rank(); id < std::int64_t(options.num_vertices.value_or(0));) {
    std::vector<VertexId> ids;
    for (; ids.size() < 8192 && id < std::int64_t(*options.num_vertices); id += comm.size()) {
      ids.push_back(VertexId{id});
    }
    input.log->add_vertices(ids);
  }
  return {build_graph(comm, std::move(input), choose_residence), {options, {}, {}, {}}};
}

std::optional<GraphShare> prepared_share(const GraphOptions&, int) { return std::nullopt; }

}  // namespace graphbsp
