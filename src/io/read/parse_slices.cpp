#include <algorithm>

#include "src/io/read/pieces.hpp"
#include "src/io/read/share_out.hpp"

#include "graphbsp/core/saturate.hpp"

namespace graphbsp {
namespace {

std::uint64_t body_bytes(const FilePlan& plan) {
  const std::uint64_t start = plan.mark_bytes + plan.body.offset;
  return plan.access == FileAccess::kSlices ? saturating_sub(plan.file_bytes, start) : 0;
}

/// Calls `report(bytes)` as it gets that far into the stretch.
template <class Report>
void parse_stretch(const InputPlan& input, std::size_t index, std::uint64_t first,
                   std::uint64_t end, PieceParser& parser, Report&& report) {
  const FilePlan& plan = input.files[index];
  const File file(input.paths[index], File::Mode::kRead);
  if (file.size() != plan.file_bytes) {
    throw bad_input("{} is changing, or is not the same file on every node", file.name());
  }
  PerThread<Buffer<char>> spaces;
  parallel_ranges(end - first, kPieceBytes, [&](std::uint64_t from, std::uint64_t to) {
    const PieceKey key{index, first + from};
    if (parser.failed_before(key)) return;
    report(from);
    bool too_long = false;
    parser.parse(key, read_slice(file, plan, first + from, first + to, spaces.mine(), too_long));
    // No other piece lies between these keys: the long line covers the next byte.
    if (too_long) parser.fail({index, first + to}, line_too_long(max_line_bytes(plan.format)));
  });
}

}  // namespace

void parse_slices(Communicator& comm, const InputPlan& input, PieceParser& parser,
                  const Progress& progress) {
  std::uint64_t total = 0;
  for (const FilePlan& plan : input.files) total += body_bytes(plan);
  const std::uint64_t my_first = share_begin(total, comm.rank(), comm.size());
  const std::uint64_t my_end = share_begin(total, comm.rank() + 1, comm.size());

  std::uint64_t before = 0;
  for (std::size_t file = 0; file < input.files.size(); ++file) {
    const std::uint64_t bytes = body_bytes(input.files[file]);
    const std::uint64_t unit = std::max<std::size_t>(1, record_bytes(input.files[file].format));
    const auto within = [&](std::uint64_t place) {
      const std::uint64_t offset = std::clamp(place, before, before + bytes) - before;
      return offset == bytes ? offset : offset / unit * unit;
    };
    if (within(my_first) < within(my_end)) {
      const std::uint64_t done = std::max(before, my_first) - my_first;
      parse_stretch(input, file, within(my_first), within(my_end), parser, [&](std::uint64_t more) {
        progress.report("reading", static_cast<double>(done + more) / (my_end - my_first));
      });
    }
    before += bytes;
  }
  parser.settle(comm);
}

}  // namespace graphbsp
