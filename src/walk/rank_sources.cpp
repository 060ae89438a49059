#include "graphbsp/walk/rank_sources.hpp"

#include <algorithm>

#include "graphbsp/core/clock.hpp"
#include "src/walk/latency.hpp"

namespace graphbsp {

void rank_sources(Run& run, const PprOptions& options, Sources& sources, const RowWriter& writer,
                  const TakeRows& take, std::uint64_t taken_row_bytes) {
  const std::uint64_t first_row = writer.next_row();
  if (first_row == writer.end_row()) return;
  PprEngine engine(run, options);
  const std::uint64_t taken_rows = run.comm().min(memory::available()) / 8 / (taken_row_bytes + 1);
  const std::uint64_t most_rows =
      std::min(engine.most_rows(), (taken_rows + 1) * run.comm().size());
  // Windows grow until one takes this long, as a stopped run loses the one that it is in. Each ends
  // with some 500 trips over the network in which little is done, so a slow one gets longer
  // windows.
  const double slowness = std::max(1.0, 5000 * Latency(run.comm()).seconds());
  const double window_seconds = 2 * slowness;
  for (auto size = std::min<std::uint64_t>(slowness * engine.fewest_rows(), most_rows);
       writer.next_row() < writer.end_row();) {
    const double start = now();
    const std::uint64_t row = writer.next_row();
    SourceWindow window;
    sources.append(row, std::min(size, writer.end_row() - row), window);
    take(window, engine.rank(window.starts, [&](std::size_t finished) {
      run.set_progress(row + finished - first_row, writer.end_row() - first_row);
    }));
    if (!run.comm().any(now() - start > window_seconds)) size = std::min(2 * size, most_rows);
  }
}

}  // namespace graphbsp
