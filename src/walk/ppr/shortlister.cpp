// Values are floats that are not negative, so their bits compare as integers.
#include "src/walk/ppr/shortlister.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/vertex/engine.hpp"

namespace graphbsp::ppr {
namespace {

constexpr std::size_t kSampleStride = 16;
/// Beyond this, a mass times its factor would leave the range of a float.
constexpr double kMaxFactor = 1e18;

/// The value in `place` from the top among every `stride`th word; above 0 even if there is none.
std::uint32_t value_in_place(std::span<const Word> words, std::size_t stride, std::size_t place,
                             Buffer<std::uint32_t>& values) {
  values.resize(words.size() / stride);
  if (place >= values.size()) return 1;
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = low_of(words[i * stride]);
  sort_keys(values);
  return std::max(values[values.size() - 1 - place], 1U);
}

/// `kept` may be what `words` views.
void keep_at_least(std::uint32_t bar, std::span<const Word> words, Buffer<Word>& kept) {
  kept.resize(words.size());
  Word* out = kept.data();
  for (const Word word : words) {
    *out = word;
    out += low_of(word) >= bar;
  }
  kept.truncate(out);
}

float factor_for(double degree, Normalize normalize) {
  if (degree == 0) return 1;
  const double factor = 1 / (normalize == Normalize::kDegree ? degree : std::sqrt(degree));
  if (factor > kMaxFactor || factor < 1 / kMaxFactor) {
    throw bad_input("--normalize cannot divide by a weighted degree of {}: rescale the weights",
                    degree);
  }
  return static_cast<float>(factor);
}

}  // namespace

Shortlister::Shortlister(const Context& context, const Refiner* refiner)
    : graph_(context.graph), refiner_(refiner) {
  const PprOptions& options = context.options;
  if (options.normalize == Normalize::kNone && !options.eligible) return;
  const PhaseScope preparing(Phase::kPrepare);
  factors_.assign(graph_.local_count(), 1);
  if (options.normalize != Normalize::kNone) {
    const bool symmetric = graph_.facts().undirected;
    const Adjacency& reversed = VertexEngine(graph_).reversed_edges(true);
    (symmetric ? graph_.out_edges() : reversed).for_each_block([&](const EdgeBlock& block) {
      for (std::uint32_t row = block.first_row; row < block.end_row; ++row) {
        factors_[row] = factor_for(block.total_weight(row), options.normalize);
      }
    });
  }
  for (std::uint32_t slot = 0; options.eligible && slot < factors_.size(); ++slot) {
    if (!options.eligible(Vertex{slot})) factors_[slot] = 0;
  }
}

std::span<const Word> Shortlister::scale(std::span<const Word> scores, Space& space) const {
  if (factors_.empty()) return scores;
  space.scaled.resize(scores.size());
  const auto fetch = [&](std::size_t i) {
    prefetch(&factors_[vertex_of(scores[i]) - graph_.first_number()]);
  };
  with_prefetch(scores.size(), fetch, [&](std::size_t i) {
    const std::uint32_t vertex = vertex_of(scores[i]);
    space.scaled[i] = make_visit(vertex, mass_of(scores[i]) * factor(vertex));
  });
  return space.scaled;
}

void Shortlister::pick(std::span<const Word> scores, std::span<const Word> excluded,
                       std::size_t count, Buffer<Offer>& best) {
  Space& space = spaces_.mine();
  const std::span<const Word> values = scale(scores, space);
  const std::size_t needed = count + excluded.size();

  // A sample gives a bar that half as many again as needed should pass; the exact one comes second.
  const std::size_t sample_place = needed / kSampleStride * 3 / 2 + 8;
  keep_at_least(value_in_place(values, kSampleStride, sample_place, space.values), values,
                space.leaders);
  if (space.leaders.size() < needed) keep_at_least(1, values, space.leaders);
  if (space.leaders.size() > needed) {
    keep_at_least(value_in_place(space.leaders, 1, needed - 1, space.values), space.leaders,
                  space.leaders);
  }

  for (const Word leader : space.leaders) {
    const std::uint32_t slot = vertex_of(leader) - graph_.first_number();
    prefetch(&graph_.ids().low[slot]);
    if (refiner_ != nullptr) refiner_->prefetch_slot(slot);
  }
  best.clear();
  best.reserve(space.leaders.size());
  for (const Word leader : space.leaders) {
    const std::uint32_t vertex = vertex_of(leader);
    if (std::binary_search(excluded.begin(), excluded.end(), make_word(vertex, 0))) continue;
    const Vertex slot = graph_.local(VertexNumber{vertex});
    const bool refine = refiner_ != nullptr &&
                        refiner_->worth_refining(raw(slot), mass_of(leader) / factor(vertex));
    best.push_back(make_offer(mass_of(leader), graph_.id(slot), vertex, refine));
  }
  sort_keys(best);
  best.resize(std::min(best.size(), count));
}

}  // namespace graphbsp::ppr
