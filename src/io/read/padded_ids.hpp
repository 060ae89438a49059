// 02134 and 2134 are one number, but may well be two vertices.
#pragma once

#include <span>
#include <string>

#include "graphbsp/comm/communicator.hpp"
#include "src/io/formats/edge_sink.hpp"

namespace graphbsp {

/// Collective. Throws if the edges in the ranks' logs spell one id in two ways. `mine` has this
/// rank's ends that are not spelled like the rest.
void refuse_two_spellings(Communicator& comm, const EdgeLog& log, std::span<const Spelling> mine,
                          const std::string& graph);

}  // namespace graphbsp
