// Parses pieces on any thread, and keeps the books that turn a fault in one into a file and a line.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "graphbsp/core/parallel.hpp"
#include "src/io/formats/parse.hpp"
#include "src/io/read/input_plan.hpp"

namespace graphbsp {

/// Pieces lie in this order in the input.
struct PieceKey {
  std::uint64_t file;
  std::uint64_t position;
  auto operator<=>(const PieceKey&) const = default;
};

class PieceParser {
 public:
  /// `names` is null where the vertices get no dictionary.
  PieceParser(const InputPlan& input, EdgeLog& log, NameTable* names, bool tolerate_weights);

  /// These are safe from many threads. A fault is kept for `settle`.
  void parse(PieceKey key, std::string_view text, std::uint64_t first_vertex_line = 0);
  /// A piece that is no text: `fill` parses it.
  void parse(PieceKey key, const std::function<void(Parsing&)>& fill);
  /// A fault in the first line of a piece.
  void fail(PieceKey key, const BadLine& problem) { record({key, 0, problem.what()}); }
  bool failed() const { return failed_; }
  /// Whether this rank has met a fault before that piece, which then need not be parsed.
  bool failed_before(PieceKey key);

  /// Collective. Throws the first fault of any rank. All pieces before it in its file must have
  /// been parsed, on whichever rank.
  void settle(Communicator& comm);

  /// Collective. By file.
  std::vector<ParseCounts> totals(Communicator& comm) const;
  EdgeSink& sink() { return *sinks_.mine(); }
  /// Hands the last edges to the log, and returns the vertices that searches start from.
  Buffer<VertexId> flush();
  Buffer<Spelling> odd_spellings();

 private:
  struct Fault {
    PieceKey key;
    std::uint64_t lines_before;  // within the piece
    std::string problem;
  };
  struct Done {
    PieceKey key;
    std::uint64_t lines;
  };

  void record(Fault fault);

  const InputPlan& input_;
  bool tolerate_weights_;
  PerThread<std::optional<EdgeSink>> sinks_;

  std::mutex mutex_;
  Buffer<Done> done_;
  std::vector<ParseCounts> tallies_;
  std::optional<Fault> fault_;
  std::atomic<bool> failed_ = false;
};

}  // namespace graphbsp
