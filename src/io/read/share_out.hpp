// Shares the pieces of the input among ranks and threads.
#pragma once

#include "graphbsp/core/progress.hpp"
#include "src/io/read/piece_parser.hpp"

namespace graphbsp {

/// Collective. Each rank reads an equal stretch of all files that can be read at any offset.
void parse_slices(Communicator& comm, const InputPlan& input, PieceParser& parser,
                  const Progress& progress);

/// Collective. Each other file is read by one rank. Ranks that have none get pieces from the rest.
void parse_streams(Communicator& comm, InputPlan& input, const GraphOptions& options,
                   PieceParser& parser, const Progress& progress);

/// Collective. Each rank reads an equal run of the blocks of typed columns.
void parse_blocks(Communicator& comm, const InputPlan& input, const GraphOptions& options,
                  PieceParser& parser, const Progress& progress);

/// Collective. Reads all files, each in its own way.
inline void parse_files(Communicator& comm, InputPlan& input, const GraphOptions& options,
                        PieceParser& parser, const Progress& progress) {
  parse_slices(comm, input, parser, progress);
  parse_blocks(comm, input, options, parser, progress);
  parse_streams(comm, input, options, parser, progress);
}

}  // namespace graphbsp
