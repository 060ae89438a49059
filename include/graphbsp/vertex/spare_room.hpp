// The place for data that can do without memory: there if the graph's edges are and the budget can
// spare the room, and else in scratch.
#pragma once

#include <cstdint>

#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

/// Keep it as long as the data. Ranks may decide differently.
class SpareRoom {
 public:
  SpareRoom() = default;
  SpareRoom(const Graph& graph, std::uint64_t bytes) {
    if (graph.out_edges().residence() == Residence::kDisk) return;
    grant_ = memory::Grant::whole(bytes);
    if (grant_.bytes() == bytes) residence_ = Residence::kMemory;
  }
  Residence residence() const { return residence_; }

 private:
  memory::Grant grant_;
  Residence residence_ = Residence::kDisk;
};

}  // namespace graphbsp
