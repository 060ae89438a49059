// All walks of a window take their nth hop in the nth superstep.
#include <array>

#include "src/walk/path/stepper.hpp"
#include "src/walk/path/sweep.hpp"
#include "src/walk/path/vertex_records.hpp"

namespace graphbsp::path {
namespace {

class PlainStepper final : public Stepper {
 public:
  PlainStepper(Run& run, Window& window, const WalkRules& rules, const EdgeSampler& out,
               const EdgeSampler* in)
      : run_(run),
        graph_(run.graph()),
        window_(window),
        rules_(rules),
        out_(out),
        in_(in),
        out_vertices_(out.edges(), rules),
        outbox_(run.comm()) {
    if (in != nullptr && in != &out) in_vertices_.emplace(in->edges(), rules);
  }

  void walk(Buffer<Walker> walkers) override {
    if (run_.comm().size() == 1 && out_.in_memory() && (in_ == nullptr || in_->in_memory())) {
      return walk_alone(walkers);
    }
    std::uint32_t step = 0;
    run_.loop([&] {
      sweep(sampler(step), graph_.first_number(), walkers,
            [&](const SamplerBlock& block, std::span<Walker> chunk) {
              advance<true>(block, chunk, step);
            });
      ++step;
      window_.end_superstep();
      const std::uint64_t moving = migrate(run_.comm(), outbox_, walkers).sum[0];
      run_.set_active(moving);
      return moving > 0;
    });
  }

 private:
  const EdgeSampler& sampler(std::uint32_t step) const {
    return step + 1 < window_.length() && rules_.way(step) == Way::kIn ? *in_ : out_;
  }

  /// A lone rank has nothing to wait for, and finishes each chunk while its rows are in the cache.
  void walk_alone(Buffer<Walker>& walkers) {
    run_.loop([&] {
      parallel_ranges(walkers.size(), kChunk, [&](std::size_t begin, std::size_t end) {
        EdgeSampler::Space unused;
        std::span<Walker> chunk = walkers.span().subspan(begin, end - begin);
        for (std::uint32_t step = 0; !chunk.empty(); ++step) {
          chunk = advance<false>(sampler(step).block(0, unused), chunk, step);
        }
      });
      return false;
    });
  }

  /// Records the walkers. Those that hop on are sent to their next vertices' owners, or else
  /// returned.
  template <bool kSends>
  std::span<Walker> advance(const SamplerBlock& block, std::span<Walker> walkers,
                            std::uint32_t step) {
    const VertexRecords::View vertices =
        (&sampler(step) == &out_ ? out_vertices_ : *in_vertices_).view();
    std::array<bool, kChunk> ends;
    if (step + 1 == window_.length()) {
      ends.fill(true);
    } else {
      window_.find_ends(walkers, ends.data());
    }
    return block.cells != nullptr ? hop<true, kSends>(block, vertices, walkers, ends.data())
                                  : hop<false, kSends>(block, vertices, walkers, ends.data());
  }

  template <bool kWeighted, bool kSends>
  std::span<Walker> hop(const SamplerBlock block, const VertexRecords::View vertices,
                        std::span<Walker> walkers, const bool* ends) {
    const std::uint32_t first = graph_.first_number();
    const std::uint64_t key = window_.key(kPlainHopKind);
    std::array<Record, kChunk> records;
    std::array<Pick, kChunk> picks;
    const bool alone = graph_.comm().size() == 1;
    const Sender<Record> recorder = window_.recorder();
    const Sender<Walker> sender(outbox_, graph_.placement().numbers());
    std::size_t count = 0;
    with_prefetch(
        walkers.size(), [&](std::size_t i) { vertices.prefetch_row(walkers[i].vertex - first); },
        [&](std::size_t i) {
          const std::uint32_t cell = walkers[i].cell;
          const std::uint32_t row = walkers[i].vertex - first;
          const std::uint32_t degree = vertices.degree(row);
          if (kSends && !alone) {
            recorder.send(cell, {vertices.value(row), cell});
          } else {
            records[i] = {vertices.value(row), cell};
          }
          picks[count] =
              block.choose(vertices.records[row].offset, degree, Window::bits(key, cell) >> 32);
          walkers[count].cell = cell + 1;
          count += !ends[i] & (degree != 0);
        });
    std::size_t arrived = 0;
    with_prefetch(
        count, [&](std::size_t i) { block.prefetch_edge<kWeighted>(picks[i].edge); },
        [&](std::size_t i) {
          const std::uint32_t target = block.target<kWeighted>(picks[i]);
          const bool arrives = !kWeighted || target != raw(kNoNumber);
          if constexpr (kSends) {
            if (arrives) sender.send(target, {walkers[i].cell, target});
          } else {
            walkers[arrived] = {walkers[i].cell, target};
            arrived += arrives;
          }
        });
    if (alone) window_.store(std::span(records).first(walkers.size()));
    return walkers.first(arrived);
  }

  Run& run_;
  const Graph& graph_;
  Window& window_;
  const WalkRules& rules_;
  const EdgeSampler& out_;
  const EdgeSampler* in_;
  VertexRecords out_vertices_;
  std::optional<VertexRecords> in_vertices_;
  Outbox<Walker> outbox_;
};

}  // namespace

std::unique_ptr<Stepper> make_plain_stepper(Run& run, Window& window, const WalkRules& rules,
                                            const EdgeSampler& out, const EdgeSampler* in) {
  return std::make_unique<PlainStepper>(run, window, rules, out, in);
}

}  // namespace graphbsp::path
