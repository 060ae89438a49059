// The rows of the walks that are under way, each on the rank that will write it.
#pragma once

#include <span>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/walk/walks.hpp"

namespace graphbsp::path {

/// Walkers are worked on in chunks of this many: many times the prefetch distance, and still in the
/// cache when the next stage comes to them.
inline constexpr std::size_t kChunk = 1024;

struct [[gnu::packed]] Record {
  VertexId value;
  std::uint32_t cell;
};

/// Adds one thread's records to an outbox, one at a time. Inside a loop that waits for memory this
/// costs next to nothing, where a pass of its own adds a third to a hop.
template <class T>
class Sender {
 public:
  Sender(Outbox<T>& outbox, const RangeIndex& ranks)
      : lists_(outbox.lists().data()), ranks_(ranks) {}

  void send(std::uint32_t key, T record) const { lists_[ranks_.find(key)].push_back(record); }

 private:
  Buffer<T>* lists_;
  const RangeIndex& ranks_;
};

class Window {
 public:
  Window(Run& run, const WalkRules& rules, std::uint32_t length);

  void begin(std::uint64_t first_row, std::uint64_t rows);

  std::uint32_t length() const { return length_; }
  /// Random bits for one kind of decision in one cell, whatever window the cell is in.
  std::uint64_t key(std::uint64_t kind) const {
    return random_bits(seed_, kind) + first_cell_ * kGoldenRatio;
  }
  static std::uint64_t bits(std::uint64_t key, std::uint32_t cell) {
    return mix(key + cell * kGoldenRatio);
  }

  /// These two take up to kChunk walkers, and are safe from many threads.
  void find_ends(std::span<const Walker> walkers, bool* ends) const;
  /// The records must be of this rank's rows, as all are on a lone rank.
  void store(std::span<const Record> records);
  /// Takes records for any rank's rows, one at a time, by cell. Not for a lone rank.
  Sender<Record> recorder() { return {outbox_, writers_}; }
  /// This rank's rows. A lone rank may fill them itself.
  std::span<VertexId> cells() { return cells_; }
  /// Collective. Takes the records to their rows.
  void deliver();
  /// Collective. Calls `deliver` every kDeliverEvery supersteps.
  void end_superstep() {
    if (++supersteps_ % kDeliverEvery == 0) deliver();
  }

 private:
  /// No walker depends on its records, so they are sent only every few supersteps, in fewer
  /// exchanges.
  static constexpr std::uint32_t kDeliverEvery = 4;

  const Graph& graph_;
  const WalkRules& rules_;
  std::uint32_t length_;
  std::uint64_t seed_;
  std::uint64_t first_cell_ = 0;
  std::uint32_t supersteps_ = 0;
  RangeIndex writers_;  // of cells
  Buffer<VertexId> cells_;
  Outbox<Record> outbox_;
};

}  // namespace graphbsp::path
