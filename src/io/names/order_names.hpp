// Sorts the names that the ranks have met, so that a name's id is its place in byte order.
#pragma once

#include <memory>

#include "graphbsp/graph/names.hpp"
#include "src/io/names/name_table.hpp"

namespace graphbsp {

/// In a bipartite graph the table's names begin with their side's prefix.
constexpr char side_prefix(int side) { return side == 0 ? '0' : '1'; }

struct OrderedNames {
  std::shared_ptr<const Names> names;
  Buffer<VertexId> ids;  // by provisional number
};

/// Collective.
OrderedNames order_names(Communicator& comm, std::unique_ptr<NameTable> table, bool bipartite);

}  // namespace graphbsp
