// In each round a reading rank cuts some pieces off its stream and deals them out. One of its
// threads cuts the next round while all others, and the other ranks, parse this one.
#include <algorithm>
#include <cstring>
#include <deque>

#include "graphbsp/comm/exchange.hpp"
#include "src/io/read/pieces.hpp"
#include "src/io/read/share_out.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kRoundPiecesPerThread = 16;
constexpr std::size_t kMaxRoundBytes = 64 * kMiB;

/// Goes in front of each piece, and padding behind it.
struct Label {
  PieceKey key;
  std::uint64_t first_vertex_line;
  std::uint64_t bytes;
};

/// One rank's files, one after the other.
class Reader {
 public:
  Reader(InputPlan& input, const GraphOptions& options, std::deque<std::size_t> files)
      : input_(input), options_(options), files_(std::move(files)) {}

  bool done() const { return files_.empty(); }

  void append_piece(Buffer<char>& to, PieceParser& parser) {
    const std::size_t file = files_.front();
    const GraphFormat format = input_.files[file].format;
    if (!cutter_) {
      cutter_.emplace(open_body(input_, file, options_), format);
      next_ = {{file, 0}, 0, 0};
    }
    const std::size_t start = to.size();
    to.extend(sizeof(Label));
    try {
      if (cutter_->append_piece(to)) return label(to, start, format);
      files_.pop_front();
    } catch (const BadLine& problem) {
      parser.fail(next_.key, problem);
      files_.clear();
    }
    cutter_.reset();
    to.resize(start);
  }

 private:
  void label(Buffer<char>& to, std::size_t start, GraphFormat format) {
    const std::string_view text = pad(to).substr(start + sizeof(Label));
    next_.bytes = text.size();
    std::memcpy(&to[start], &next_, sizeof(Label));
    ++next_.key.position;
    if (format == GraphFormat::kMetis) next_.first_vertex_line += count_vertex_lines(text);
  }

  InputPlan& input_;
  const GraphOptions& options_;
  std::deque<std::size_t> files_;
  std::optional<Cutter> cutter_;
  Label next_{};
};

struct Duties {
  std::deque<std::size_t> files;
  int helpers_end = 0;  // this rank deals to itself and the ranks after it, up to here
};

Duties duties_of(const Communicator& comm, const InputPlan& input) {
  std::vector<std::size_t> streams;
  for (std::size_t file = 0; file < input.files.size(); ++file) {
    if (input.files[file].access >= FileAccess::kStream) streams.push_back(file);
  }
  // Each file goes to the reader that has the fewest bytes so far; pipes are open on rank 0.
  const auto is_pipe = [&](std::size_t file) {
    return input.files[file].access == FileAccess::kPipe;
  };
  const std::size_t pipes = std::count_if(streams.begin(), streams.end(), is_pipe);
  const std::size_t readers =
      std::min<std::size_t>(comm.size(), streams.size() - pipes + (pipes > 0 ? 1 : 0));
  std::vector<std::uint64_t> bytes(readers);
  if (pipes > 0) bytes[0] = UINT64_MAX / 2;
  Duties duties;
  for (const std::size_t file : streams) {
    const std::size_t reader =
        is_pipe(file) ? 0 : std::min_element(bytes.begin(), bytes.end()) - bytes.begin();
    bytes[reader] += input.files[file].file_bytes;
    if (static_cast<int>(share_begin(comm.size(), reader, readers)) != comm.rank()) continue;
    duties.files.push_back(file);
    duties.helpers_end = static_cast<int>(share_begin(comm.size(), reader + 1, readers));
  }
  return duties;
}

void list_pieces(const Buffer<char>& bytes,
                 std::vector<std::pair<Label, std::string_view>>& pieces) {
  for (std::size_t at = 0; at < bytes.size();) {
    Label label{};
    std::memcpy(&label, &bytes[at], sizeof(Label));
    pieces.emplace_back(label, std::string_view(&bytes[at + sizeof(Label)], label.bytes));
    at += sizeof(Label) + label.bytes + kTextPadding;
  }
}

}  // namespace

void parse_streams(Communicator& comm, InputPlan& input, const GraphOptions& options,
                   PieceParser& parser, const Progress& progress) {
  Duties duties = duties_of(comm, input);
  Reader reader(input, options, std::move(duties.files));
  const int team = std::max(1, duties.helpers_end - comm.rank());
  const std::size_t share = kRoundPiecesPerThread * thread_count();
  const std::size_t round_pieces = std::clamp<std::size_t>(
      std::min(kMaxRoundBytes, memory::budget() / 32) / kPieceBytes, 1, team * share);

  Buffer<char> cut;                               // for the other ranks
  Buffer<char> kept;                              // for this one
  std::vector<std::pair<int, std::size_t>> ends;  // of each piece in `cut`, with its rank
  std::size_t dealt = 0;
  const auto cut_round = [&] {
    for (std::size_t i = 0; i < round_pieces && !reader.done(); ++i) {
      const int member = static_cast<int>(dealt++ % team);
      reader.append_piece(member == 0 ? kept : cut, parser);
      if (member > 0) ends.emplace_back(comm.rank() + member, cut.size());
    }
  };

  Buffer<char> own;
  Inbox<char> inbox;
  for (bool last = false;;) {
    std::vector<std::pair<Label, std::string_view>> pieces;
    list_pieces(own, pieces);
    list_pieces(inbox.records, pieces);
    parallel_for(pieces.size() + 1, [&](std::size_t task) {
      if (task == 0) return last ? void() : cut_round();
      const auto& [label, text] = pieces[task - 1];
      parser.parse(label.key, text, label.first_vertex_line);
    });
    if (last) break;
    if (!pieces.empty()) progress.report("reading", Progress::kUnknown);

    std::vector<Parcel> parcels;
    std::size_t start = 0;
    for (const auto& [rank, end] : ends) {
      if (end > start)
        parcels.push_back({rank, std::as_bytes(cut.span().subspan(start, end - start))});
      start = end;
    }
    const Votes votes =
        exchange_into(comm, parcels, inbox, {.sum = {!reader.done(), parser.failed()}});
    last = votes.sum[0] == 0 || votes.sum[1] > 0;
    own.swap(kept);
    kept.clear();
    cut.clear();
    ends.clear();
  }
  parser.settle(comm);
}

}  // namespace graphbsp
