// Takes a job's sources through the PPR engine in windows, so that memory does not grow with their
// number and a checkpoint loses little.
#pragma once

#include <functional>

#include "graphbsp/walk/ppr_engine.hpp"
#include "graphbsp/walk/sources.hpp"

namespace graphbsp {

/// Gets a window, and this rank's share of its rows. It must append them to the writer, in one
/// call. Where there are several teams, a window has only this team's sources, which may be none.
using TakeRows = std::function<void(const SourceWindow& window, const RankedRows& rows)>;

/// Collective. Computes the rows that `writer` still lacks. `taken_row_bytes` is the memory that
/// `take` needs for each row.
void rank_sources(Run& run, const PprOptions& options, Sources& sources, const RowWriter& writer,
                  const TakeRows& take, std::uint64_t taken_row_bytes = 0);

/// For JobInfo::least_team. Walkers that migrate among a few ranks are the engine's tuned path.
inline constexpr int kLeastPprTeam = 4;
/// For Job::row_work.
RowWork ranking_work(const GraphShare& share, const PprOptions& options,
                     const SourceFlags& sources);

}  // namespace graphbsp
