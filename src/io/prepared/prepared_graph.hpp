// A graph as it lies in memory, stored in HDF5, so that any number of ranks can open it at once.
#pragma once

#include <filesystem>
#include <string>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/io/input_report.hpp"

namespace graphbsp {

/// Collective. `input` says how the graph was read. `in_edges`, with weights if the graph has any,
/// are stored too.
void write_prepared(const Graph& graph, const InputReport& input, const std::filesystem::path& path,
                    const Adjacency* in_edges = nullptr);

/// Lines for the user: the graph, how it was prepared, and how it divides among ranks.
std::string describe_prepared(const std::filesystem::path& path);

/// "vertices 10 to 12 a rank, ...", given each rank's counts.
std::string describe_balance(std::span<const std::uint64_t> vertices,
                             std::span<const std::uint64_t> edges);

}  // namespace graphbsp
