// Takes rows from their sources' owners, in any order, to the ranks that will write them.
#pragma once

#include <span>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/walk/ppr_engine.hpp"
#include "src/walk/ppr/offer.hpp"

namespace graphbsp::ppr {

class FinishedRows {
 public:
  FinishedRows(const Graph& graph, std::size_t top)
      : comm_(graph.comm()),
        top_(top),
        sent_(std::min(top, graph.facts().vertices)),
        outbox_(comm_) {}

  void begin(std::size_t rows);
  /// Safe from many threads. Takes the first K of `ranked`, whose values are the scores.
  void add(std::size_t row, double visits, std::span<const Offer> ranked);
  /// Collective. Call it now and then, and before `take`.
  void deliver();
  RankedRows take() { return std::move(mine_); }

 private:
  struct Head {
    std::uint64_t row;
    double visits;
  };

  std::size_t record_bytes() const;

  Communicator& comm_;
  std::size_t top_;
  std::size_t sent_;  // of a row's entries; those beyond can only be padding
  RangeIndex shares_;
  Outbox<std::byte> outbox_;
  RankedRows mine_;
};

}  // namespace graphbsp::ppr
