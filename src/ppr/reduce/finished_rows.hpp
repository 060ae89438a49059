// Takes rows from their sources' owners, in any order, to the ranks that will write them.
#pragma once

#include <span>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/walk/ppr_engine.hpp"
#include "src/ppr/reduce/candidate.hpp"

namespace graphbsp::ppr {

class FinishedRows {
 public:
  struct Head {
    std::uint64_t row;
    double visits;
    double precision;
  };

  FinishedRows(const Graph& graph, std::size_t top)
      : comm_(graph.comm()),
        top_(top),
        sent_(std::min(top, graph.facts().vertices)),
        outbox_(comm_) {}

  void begin(std::size_t rows);
  /// Safe from many threads. Takes the first K of `ranked`.
  void add(const Head& head, std::span<const Candidate> ranked);
  /// Collective. Call it now and then, and before `take`.
  void deliver();
  RankedRows take() { return std::move(mine_); }

 private:
  std::size_t record_bytes() const;
  /// Stores what the head says of a row of this rank, and returns the row's place.
  std::size_t store(const Head& head);

  Communicator& comm_;
  std::size_t top_;
  std::size_t sent_;  // of a row's entries; those beyond can only be padding
  RangeIndex shares_;
  Outbox<std::byte> outbox_;
  RankedRows mine_;
};

}  // namespace graphbsp::ppr
