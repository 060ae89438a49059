// Results that grow row by row: rankings and walks.
//
// Appending is collective. Each rank passes some whole rows, perhaps none; in rank order they are
// the next rows of the result. Windows may have any size, and cost no memory beyond a few MiB.
#pragma once

#include <cstdint>
#include <span>

#include "graphbsp/core/ids.hpp"

namespace graphbsp {

/// Rows are numbered within the whole job, whichever --part this run computes.
class RowWriter {
 public:
  virtual ~RowWriter() = default;
  /// The row to compute next. At the start it is past those of earlier parts and checkpoints.
  virtual std::uint64_t next_row() const = 0;
  virtual std::uint64_t end_row() const = 0;
};

/// Rows of K entries, the unused ones padded with kNoId and a score of 0.
struct RankingRows {
  std::span<const VertexId> sources;  // for seed sets, their indices
  std::span<const VertexId> vertices;
  std::span<const float> scores;
  std::span<const std::int32_t> counts{};  // rounded visits; read only if `wants_counts()`
  std::span<const float> precision{};      // one for each row; read only if the result has it
};

class RankingWriter : public virtual RowWriter {
 public:
  virtual bool wants_counts() const = 0;
  virtual void append(const RankingRows& rows) = 0;
};

class WalkWriter : public virtual RowWriter {
 public:
  /// Rows of the walks' length, padded with kNoId.
  virtual void append(std::span<const VertexId> walks) = 0;
};

}  // namespace graphbsp
