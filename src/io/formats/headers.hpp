// The banners and count lines on top of Matrix Market, DIMACS, METIS and KONECT files.
#pragma once

#include "src/io/formats/file_plan.hpp"
#include "src/io/formats/parse.hpp"

namespace graphbsp {

bool has_matrix_market_banner(const Sample& sample);
bool has_dimacs_problem_line(const Sample& sample);

/// These fill in the plan, with `weighted` saying whether the file has weights.
void read_matrix_market_header(const Sample& sample, FilePlan& plan);
void read_dimacs_header(const Sample& sample, FilePlan& plan);
void read_metis_header(const Sample& sample, FilePlan& plan);

/// KONECT's first line, such as `% sym posweighted`. Returns whether there is one.
bool read_konect_header(const Sample& sample, FilePlan& plan);

/// Throws unless the whole file's tally agrees with its header.
void check_counts(const std::string& file, const FilePlan& plan, const ParseCounts& tally);

}  // namespace graphbsp
