#include "src/io/columns/column_files.hpp"
#include "src/io/read/share_out.hpp"

namespace graphbsp {

void parse_blocks(Communicator& comm, const InputPlan& input, const GraphOptions& options,
                  PieceParser& parser, const Progress& progress) {
  Buffer<PieceKey> mine;
  std::uint64_t total = 0;
  for (const FilePlan& plan : input.files) total += plan.blocks;
  if (total == 0) return;
  const std::uint64_t my_first = share_begin(total, comm.rank(), comm.size());
  const std::uint64_t my_end = share_begin(total, comm.rank() + 1, comm.size());
  for (std::uint64_t file = 0, place = 0; file < input.files.size(); ++file) {
    for (std::uint64_t block = 0; block < input.files[file].blocks; ++block, ++place) {
      if (place >= my_first && place < my_end) mine.push_back({file, block});
    }
  }

  struct OpenFile {
    std::uint64_t file = UINT64_MAX;
    std::unique_ptr<ColumnSource> source;
  };
  PerThread<OpenFile> open_files;
  parallel_for(mine.size(), [&](std::size_t task) {
    const PieceKey key = mine[task];
    if (parser.failed_before(key)) return;
    progress.report("reading", static_cast<double>(task) / mine.size());
    OpenFile& open = open_files.mine();
    if (open.file != key.file) {
      const FilePlan& plan = input.files[key.file];
      open = {key.file, open_columns(input.paths[key.file], plan.format, options)};
      if (open.source->block_count() != plan.blocks) {
        throw bad_input("{} is changing, or is not the same file on every node",
                        input.paths[key.file]);
      }
    }
    parser.parse(key, [&](Parsing& piece) { parse_block(*open.source, key.position, piece); });
  });
  parser.settle(comm);
}

}  // namespace graphbsp
