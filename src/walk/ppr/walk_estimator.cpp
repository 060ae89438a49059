// Random walks. A walk ends at a restart or a dead end, and scores are shares of all visits.
//
// Every hop is two dependent random reads, the row's offsets and then an edge. The kernels work in
// chunks: a first pass picks edges and prefetches them, and a second reads the targets.
#include <array>

#include "graphbsp/core/random.hpp"
#include "src/walk/ppr/estimator.hpp"
#include "src/walk/ppr/grouping.hpp"

namespace graphbsp::ppr {
namespace {

/// A single walker's tag is its source's place in the cohort, then bits that tell it from others.
constexpr int kStateBits = 20;
constexpr std::uint32_t kStateMask = (1U << kStateBits) - 1;
static_assert(kMaxCohort == 1U << (32 - kStateBits));

constexpr std::size_t kChunk = 512;  // of edges: their cache lines fit the first level
constexpr std::size_t kRowsAhead = 24;

/// Edges picked and not yet read.
template <bool kWeighted>
class Picks {
 public:
  explicit Picks(const SamplerBlock& block) : block_(block) {}

  bool full() const { return count_ == kChunk; }

  /// Without a branch, as `wanted` is a coin toss.
  void add_if(bool wanted, Pick pick, std::uint32_t low) {
    block_.prefetch<kWeighted>(pick.edge & -static_cast<std::uint32_t>(wanted));
    picks_[count_] = make_word(pick.edge, low);
    if constexpr (kWeighted) coins_[count_] = pick.coin;
    count_ += wanted;
  }

  /// Writes the arrivals, and returns their end.
  Word* read_targets(Word* out) {
    for (std::size_t i = 0; i < count_; ++i) {
      const Pick pick{vertex_of(picks_[i]), kWeighted ? coins_[i] : 0};
      const std::uint32_t target = block_.target<kWeighted>(pick);
      *out = make_word(target, low_of(picks_[i]));
      out += !kWeighted || target != raw(kNoNumber);
    }
    count_ = 0;
    return out;
  }
  void read_targets(Buffer<Word>& out) { out.truncate(read_targets(out.extend(count_))); }

 private:
  const SamplerBlock block_;
  std::size_t count_ = 0;
  std::array<Word, kChunk> picks_;
  std::array<std::uint32_t, kChunk> coins_;
};

class WalkEstimator final : public Estimator {
 public:
  using Estimator::Estimator;

  void begin(std::span<Source> sources, Mailbox& spare) override {
    adopt(sources);
    singles_ = &spare;
    step_ = 0;
    groupings_.assign(sources.size(), {});
    source_keys_.resize(sources.size());
    step_keys_.resize(sources.size());
    single_masses_.resize(sources.size());
    grouped_.clear();
    for (std::size_t source = 0; source < sources.size(); ++source) {
      grouped_.push_back(source);
      source_keys_[source] = context_.run.seed();
      for (const Seed& seed : sources[source].seeds) {
        source_keys_[source] = random_bits(source_keys_[source], raw(seed.vertex));
      }
      place_at_seeds(sources[source], start_mass(context_.options));
    }
  }

  void count(Buffer<std::uint64_t>& census) override {
    census.push_back(singles_->words.size());
    log_singles();
    Tally& tally = context_.workspaces.mine().tally;
    for (const std::uint32_t source : grouped_) {
      Buffer<Word>& arrivals = sources_[source].mail.words;
      Buffer<Word>& groups = departures_[source].groups;
      Mass mass = 0;
      if (!arrivals.empty()) {
        tally.reset(most_distinct(arrivals.size()));
        tally.add(arrivals);
        mass = tally.append_to(groups);
        sources_[source].visits.recent().append(groups);
      }
      census.append({{arrivals.size(), groups.size(), static_cast<std::uint64_t>(mass)}});
      empty(arrivals);
    }
    for (Source& source : sources_) context_.relieve(source.visits);
  }

  bool plan(std::span<const std::uint64_t> census) override {
    const PprOptions& options = context_.options;
    if (step_ == options.max_steps) {
      singles_->words.clear();
      for (Departures& departures : departures_) departures.groups.clear();
      return false;
    }
    bool moving = census[0] > 0;
    const std::uint64_t* counted = census.data() + 1;
    for (const std::uint32_t source : grouped_) {
      Grouping& grouping = groupings_[source];
      if (counted[0] == 0) {
        grouping.launched = true;
      } else {
        moving = true;
        const GroupCensus groups{static_cast<double>(counted[0]), static_cast<double>(counted[1]),
                                 counted[2] / walker_mass_};
        grouping.update(groups, step_, options.walks, options.refines());
        single_masses_[source] = static_cast<float>(grouping.fineness * walker_mass_);
        order_by_block(departures_[source].groups);
      }
      counted += 3;
    }
    for (std::size_t source = 0; source < sources_.size(); ++source) {
      step_keys_[source] = mix(source_keys_[source] + step_ * kGoldenRatio);
      // A walker's hash must not depend on its source's place in the cohort: this cancels it.
      step_keys_[source] ^= source << kStateBits;
    }
    order_by_block(singles_->words);
    singles_gone_ = singles_arrived_ = 0;
    ++step_;
    return moving;
  }

  void hop(const SamplerBlock& block) override {
    if (!grouped_.empty()) Estimator::hop(block);
    const std::span<Word> walkers = within(block, singles_->words.span().subspan(singles_gone_));
    Word* const out = singles_->words.data() + singles_arrived_;
    const Word* end = block.cells != nullptr ? hop_singles<true>(walkers, block, out)
                                             : hop_singles<false>(walkers, block, out);
    singles_gone_ += walkers.size();
    singles_arrived_ += end - out;
  }

  void send() override {
    singles_->words.resize(singles_arrived_);
    if (!grouped_.empty()) {
      std::erase_if(grouped_, [&](std::uint32_t source) {
        if (!groupings_[source].launched) return false;
        singles_->words.append(sources_[source].mail.words);
        empty(sources_[source].mail.words);
        return true;
      });
      Estimator::send();
    }
    context_.post.scatter(*singles_);
    if (!context_.sampler.at_hand()) singles_->words.shrink_to_fit();
  }

  Mass tally(std::size_t source, Buffer<Word>& scores) override {
    Workspace& space = context_.workspaces.mine();
    VisitLog& visits = sources_[source].visits;
    space.tally.reset(most_distinct(visits.size()));
    visits.drain(space.parked, [&](std::span<const Word> words) { space.tally.add(words); });
    return space.tally.append_to(scores);
  }

  std::uint32_t lowest_waiting_row() const override {
    const std::uint32_t lowest = grouped_.empty() ? kNoRow : Estimator::lowest_waiting_row();
    if (singles_gone_ == singles_->words.size()) return lowest;
    const std::uint32_t vertex = vertex_of(singles_->words[singles_gone_]);
    return std::min(lowest, vertex - context_.graph.first_number());
  }

  std::uint64_t waiting() const override { return Estimator::waiting() + singles_->words.size(); }

 private:
  std::size_t most_distinct(std::size_t visits) const {
    return std::min<std::size_t>(visits, context_.graph.local_count());
  }

  void empty(Buffer<Word>& words) const {
    words.clear();
    if (!context_.sampler.at_hand()) words = {};
  }

  /// Walkers of one source mostly arrive side by side.
  void log_singles() {
    const std::span<const Word> walkers = singles_->words;
    for (std::size_t begin = 0, end = 0; begin < walkers.size(); begin = end) {
      const std::uint32_t source = low_of(walkers[begin]) >> kStateBits;
      while (end < walkers.size() && low_of(walkers[end]) >> kStateBits == source) ++end;
      Word* visits = sources_[source].visits.recent().extend(end - begin);
      const float mass = single_masses_[source];
      for (std::size_t i = begin; i < end; ++i) *visits++ = make_visit(vertex_of(walkers[i]), mass);
    }
  }

  /// `out` may be the walkers' own place, or lie before it.
  template <bool kWeighted>
  Word* hop_singles(std::span<const Word> walkers, const SamplerBlock block, Word* out) const {
    const std::uint32_t first = context_.graph.first_number();
    const auto survival = static_cast<std::uint32_t>(onward_ * 0x1p32);
    const std::uint64_t* const keys = step_keys_.data();
    Picks<kWeighted> picks(block);
    for (const Word walker : walkers.first(std::min(kRowsAhead, walkers.size()))) {
      block.prefetch_row(vertex_of(walker) - first);
    }
    for (std::size_t begin = 0; begin < walkers.size(); begin += kChunk) {
      const std::size_t end = std::min(begin + kChunk, walkers.size());
      for (std::size_t i = begin; i < end; ++i) {
        block.prefetch_row(vertex_of(walkers[std::min(i + kRowsAhead, walkers.size() - 1)]) -
                           first);
        const Word walker = walkers[i];
        const std::uint32_t row = vertex_of(walker) - first;
        const std::uint64_t bits = mix(walker ^ keys[low_of(walker) >> kStateBits]);
        const bool goes_on = (low_of(bits) < survival) & (block.degree(row) != 0);
        picks.add_if(goes_on, block.choose(row, bits >> 32), low_of(walker));
      }
      out = picks.read_targets(out);
    }
    return out;
  }

  void spread(std::size_t source, std::span<const Word> groups,
              const SamplerBlock& block) override {
    if (block.cells != nullptr) {
      hop_groups<true>(source, groups, block);
    } else {
      hop_groups<false>(source, groups, block);
    }
  }

  /// A group that can give every edge a walker splits evenly. A smaller one picks edges at a fixed
  /// stride from one random offset: no bias, and less variance than separate picks.
  template <bool kWeighted>
  void hop_groups(std::size_t source, std::span<const Word> groups, const SamplerBlock block) {
    const Grouping grouping = groupings_[source];
    const double per_fine = 1 / static_cast<double>(single_masses_[source]);
    const double per_whole = grouping.launched ? per_fine : 1 / walker_mass_;
    const std::uint64_t key = ~step_keys_[source] ^ source << kStateBits;
    const std::uint32_t first = context_.graph.first_number();
    Buffer<Word>& arrivals = sources_[source].mail.words;
    Picks<kWeighted> picks(block);
    for (const Word group : groups.first(std::min(kRowsAhead, groups.size()))) {
      block.prefetch_row(vertex_of(group) - first);
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
      block.prefetch_row(vertex_of(groups[std::min(i + kRowsAhead, groups.size() - 1)]) - first);
      const std::uint32_t row = vertex_of(groups[i]) - first;
      const double degree = block.degree(row);
      const double mass = mass_of(groups[i]) * onward_;
      const double walkers =
          std::max(mass * per_whole, std::min(mass * per_fine, grouping.allowance));
      if (!grouping.launched && walkers >= degree) {
        split_evenly(block, row, mass, arrivals);
        continue;
      }
      const std::uint64_t bits = mix(key + vertex_of(groups[i]) * kGoldenRatio);
      const double stride = degree / walkers;
      // Launched walkers get consecutive states; the others, the mass that each stands for.
      std::uint32_t low = grouping.launched
                              ? source << kStateBits | (bits & kStateMask)
                              : std::bit_cast<std::uint32_t>(static_cast<float>(mass / walkers));
      double position = unit_interval(bits) * stride;
      do {
        const bool goes_on = position < degree;
        const auto fixed = Word(static_cast<std::int64_t>(std::min(degree, position) * 0x1p31))
                           << 1;
        picks.add_if(goes_on, {block.begin(row) + vertex_of(fixed), low_of(fixed)}, low);
        if (picks.full()) picks.read_targets(arrivals);
        if (grouping.launched) low = (low & ~kStateMask) | ((low + 1) & kStateMask);
        position += stride;
      } while (position < degree);
    }
    picks.read_targets(arrivals);
  }

  const double onward_ = 1 - context_.options.restart;
  const double walker_mass_ = walker_mass(context_.options);
  std::uint32_t step_ = 0;
  Mailbox* singles_ = nullptr;
  std::size_t singles_gone_ = 0;
  std::size_t singles_arrived_ = 0;     // they overwrite those that are gone
  std::vector<std::uint32_t> grouped_;  // the sources that are not launched yet
  std::vector<Grouping> groupings_;
  std::vector<std::uint64_t> source_keys_;
  std::vector<std::uint64_t> step_keys_;
  std::vector<float> single_masses_;
};

}  // namespace

std::unique_ptr<Estimator> make_walk_estimator(Context& context) {
  return std::make_unique<WalkEstimator>(context);
}

}  // namespace graphbsp::ppr
