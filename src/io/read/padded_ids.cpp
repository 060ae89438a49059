#include "src/io/read/padded_ids.hpp"

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/error.hpp"

namespace graphbsp {

// Parsers note only the ends whose zero padding differs from the rest of the file. Such an id is
// spelled in one way only if all of its occurrences in the log were noted, with the same length.
void refuse_two_spellings(Communicator& comm, const EdgeLog& log, std::span<const Spelling> mine,
                          const std::string& graph) {
  Buffer<Spelling> odd = all_gather<Spelling>(comm, mine).records;
  if (odd.empty()) return;
  std::ranges::sort(odd, {}, [](const Spelling& one) { return std::pair(one.id, ~one.digits); });
  const auto place_of = [&](VertexId id) -> std::size_t {
    return std::ranges::lower_bound(odd, id, {}, &Spelling::id) - odd.begin();
  };
  Buffer<std::uint64_t> ends(odd.size(), 0);  // by an id's first place
  EdgeLog::Batch batch;
  for (std::size_t index = 0; index < log.batch_count(); ++index) {
    log.read(index, batch);
    if (batch.vertices_only) continue;
    for (const Edge& edge : batch.edges) {
      for (const VertexId id : {edge.source, edge.target}) {
        const std::size_t place = place_of(id);
        if (place < odd.size() && odd[place].id == id) ++ends[place];
      }
    }
  }
  comm.sum_each(ends);
  for (std::size_t first = 0, next = 0; first < odd.size(); first = next) {
    std::uint64_t alike = 0;
    for (; next < odd.size() && odd[next].id == odd[first].id; ++next) {
      alike += odd[next].digits == odd[first].digits ? odd[next].ends : 0;
    }
    if (alike == ends[first]) continue;
    throw bad_input(
        "{} writes the id {} with different numbers of zeros in front. Give --names if those are "
        "two vertices, and else write them alike",
        graph, raw(odd[first].id));
  }
}

}  // namespace graphbsp
