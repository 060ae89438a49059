// All walks of a window take their nth hop in the nth superstep.
#include <array>

#include "src/walk/path/stepper.hpp"
#include "src/walk/path/sweep.hpp"

namespace graphbsp::path {
namespace {

constexpr std::uint64_t kHopKind = 0;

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
        outbox_(run.comm()) {}

  void walk(Buffer<Walker> walkers) override {
    if (run_.comm().size() == 1 && out_.at_hand() && (in_ == nullptr || in_->at_hand())) {
      return walk_alone(walkers);
    }
    std::uint32_t step = 0;
    run_.loop([&] {
      sweep(sampler(step), graph_.first_number(), walkers,
            [&](const SamplerBlock& block, std::span<Walker> chunk) {
              outbox_.route(advance(block, chunk, step), graph_.placement().numbers(),
                            [](const Walker& walker) { return walker.vertex; });
            });
      ++step;
      window_.deliver();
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
          chunk = advance(sampler(step).block(0, unused), chunk, step);
        }
      });
      return false;
    });
  }

  /// Records the walkers, and returns those that hop on, at their next vertices.
  std::span<Walker> advance(const SamplerBlock& block, std::span<Walker> walkers,
                            std::uint32_t step) {
    std::array<bool, kChunk> ends;
    window_.arrive(walkers, ends.data());
    if (step + 1 == window_.length()) return {};
    return block.cells != nullptr ? hop<true>(block, walkers, ends.data())
                                  : hop<false>(block, walkers, ends.data());
  }

  template <bool kWeighted>
  std::span<Walker> hop(const SamplerBlock block, std::span<Walker> walkers,
                        const bool* ends) const {
    const std::uint32_t first = graph_.first_number();
    const std::uint64_t key = window_.key(kHopKind);
    std::array<Pick, kChunk> picks;
    std::size_t count = 0;
    for (std::size_t i = 0; i < walkers.size(); ++i) {
      block.prefetch_row(walkers[std::min(i + kReadsAhead, walkers.size() - 1)].vertex - first);
      const Walker walker = walkers[i];
      const std::uint32_t row = walker.vertex - first;
      picks[count] = block.choose(row, Window::bits(key, walker.cell) >> 32);
      block.prefetch<kWeighted>(picks[count].edge);
      walkers[count].cell = walker.cell + 1;
      count += !ends[i] & (block.degree(row) != 0);
    }
    std::size_t arrived = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t target = block.target<kWeighted>(picks[i]);
      walkers[arrived] = {walkers[i].cell, target};
      arrived += !kWeighted || target != raw(kNoNumber);
    }
    return walkers.first(arrived);
  }

  Run& run_;
  const Graph& graph_;
  Window& window_;
  const WalkRules& rules_;
  const EdgeSampler& out_;
  const EdgeSampler* in_;
  Outbox<Walker> outbox_;
};

}  // namespace

std::unique_ptr<Stepper> make_plain_stepper(Run& run, Window& window, const WalkRules& rules,
                                            const EdgeSampler& out, const EdgeSampler* in) {
  return std::make_unique<PlainStepper>(run, window, rules, out, in);
}

}  // namespace graphbsp::path
