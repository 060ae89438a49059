// Loads files that a test writes, and gives the graph back in a form that is easy to compare.
#pragma once

#include <string>
#include <vector>

#include "graphbsp/run/load_graph.hpp"

namespace graphbsp::testing {

using Lines = std::vector<std::string>;

/// Collective. Writes a file in a folder that all ranks share, and returns its path.
std::string shared_file(const std::string& name, const std::string& contents);

/// Collective. "a>b" or "a>b:weight" for each edge, and "a" for a vertex without any; sorted.
/// A vertex on side 1 has a star in front.
Lines contents_of(const Graph& graph);
Lines sorted(Lines lines);

/// Collective. The message of the bad input that `work` ends with, or else a text that says why
/// not.
std::string refusal_of(const std::function<void()>& work);

/// Collective. The graph's contents, or the message with which it was refused.
Lines load(const GraphOptions& options);
Lines load_text(const std::string& text, GraphOptions options = {},
                const std::string& name = "g.txt");

}  // namespace graphbsp::testing
