// The first team reads a list for all, as it may be a pipe.
#pragma once

#include "graphbsp/comm/exchange.hpp"

namespace graphbsp {

/// Collective for all teams: gives every rank the values that rank 0 has.
template <class T>
void share_with_teams(Communicator& team, Buffer<T>& values) {
  Communicator& all = team.all_teams();
  if (all.teams().size() == 1) return;
  if (!all.is_root()) values = {};
  values = all_gather<T>(all, values).records;
}

}  // namespace graphbsp
