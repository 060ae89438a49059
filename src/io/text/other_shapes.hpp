// Graphs that are written in other ways than an edge to a row, and would still pass for a table.
// Each function throws bad input if the rows have its shape.
#pragma once

#include <span>
#include <string>

#include "src/io/text/sample.hpp"

namespace graphbsp {

/// Read as an edge list, it would lose all but each vertex's first neighbour.
void refuse_adjacency_list(const std::string& file, std::span<const Row> body);
/// Each of its vertices would get one edge, to its distance.
void refuse_dijkstra_file(const std::string& file, std::span<const Row> body);
/// An adjacency matrix, or all sources on one line and all targets on the next.
void refuse_matrix(const std::string& file, std::span<const Row> body);
/// `(1, 2)`, a line of JSON or `1: 2`, whose marks would end up in the names.
void refuse_punctuation(const std::string& file, std::span<const Row> body);
/// Seed sets as `name 1,2,3`, where the name would swallow the first member.
void refuse_members_on_one_line(const std::string& file, std::span<const Row> body);
/// `a -> b` or `a binds b`.
void refuse_triples(const std::string& file, std::span<const Row> body);

}  // namespace graphbsp
