#include "src/io/read/piece_parser.hpp"

namespace graphbsp {
namespace {

/// A tally is nothing but counters.
std::span<std::uint64_t> counters_in(std::span<ParseCounts> tallies) {
  return {reinterpret_cast<std::uint64_t*>(tallies.data()),
          tallies.size_bytes() / sizeof(std::uint64_t)};
}

}  // namespace

PieceParser::PieceParser(const InputPlan& input, EdgeLog& log, NameTable* names,
                         bool tolerate_weights)
    : input_(input), tolerate_weights_(tolerate_weights), tallies_(input.files.size()) {
  sinks_.for_each([&](std::optional<EdgeSink>& sink) {
    sink.emplace(log, names, input.graph.bipartite, input.graph.weighted);
  });
}

void PieceParser::parse(PieceKey key, std::string_view text, std::uint64_t first_vertex_line) {
  parse(key, [&](Parsing& piece) {
    piece.text = text;
    piece.first_vertex_line = first_vertex_line;
    graphbsp::parse(piece);
  });
}

void PieceParser::parse(PieceKey key, const std::function<void(Parsing&)>& fill) {
  Parsing piece{input_.files[key.file], {}, 0, tolerate_weights_, sink()};
  try {
    fill(piece);
  } catch (const BadLine& problem) {
    return record({key, piece.lines, problem.what()});
  }
  const std::lock_guard lock(mutex_);
  done_.push_back({key, piece.lines});
  const std::span<std::uint64_t> sums = counters_in({&tallies_[key.file], 1});
  const std::span<std::uint64_t> terms = counters_in({&piece.tally, 1});
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
}

void PieceParser::record(Fault fault) {
  const std::lock_guard lock(mutex_);
  if (!fault_ || fault.key < fault_->key) fault_ = std::move(fault);
  failed_ = true;
}

bool PieceParser::failed_before(PieceKey key) {
  const std::lock_guard lock(mutex_);
  return fault_ && fault_->key < key;
}

void PieceParser::settle(Communicator& comm) {
  const std::uint64_t file = comm.min(fault_ ? fault_->key.file : UINT64_MAX);
  if (file == UINT64_MAX) return;
  const PieceKey first{
      file, comm.min(fault_ && fault_->key.file == file ? fault_->key.position : UINT64_MAX)};
  std::uint64_t lines = 0;
  for (const Done& done : done_)
    lines += done.key.file == file && done.key < first ? done.lines : 0;
  lines = comm.sum(lines);
  if (fault_ && fault_->key == first) {
    const FilePlan& plan = input_.files[file];
    const std::uint64_t line = plan.body.lines_before + lines + fault_->lines_before + 1;
    throw bad_input("{}, {} {}: {}{}", display_name(input_.paths[file]),
                    plan.blocks > 0 ? "row" : (record_bytes(plan.format) > 0 ? "record" : "line"),
                    line, fault_->problem,
                    line == plan.doubtful_line ? " (if this line is a header, give --header)" : "");
  }
  comm.barrier();  // where the other ranks learn of it
}

std::vector<ParseCounts> PieceParser::totals(Communicator& comm) const {
  std::vector<ParseCounts> totals = tallies_;
  comm.sum_each(counters_in(totals));
  return totals;
}

Buffer<VertexId> PieceParser::flush() {
  Buffer<VertexId> starts;
  sinks_.for_each([&](std::optional<EdgeSink>& sink) {
    sink->flush();
    starts.append(sink->starts());
  });
  return starts;
}

Buffer<Spelling> PieceParser::odd_spellings() {
  Buffer<Spelling> spellings;
  sinks_.for_each([&](std::optional<EdgeSink>& sink) { sink->append_odd_spellings(spellings); });
  return spellings;
}

}  // namespace graphbsp
