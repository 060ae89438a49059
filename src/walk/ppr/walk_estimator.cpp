// Random walks. A walk ends at a restart or a dead end, and scores are shares of all visits.
//
// Every hop is two dependent random reads, the row's offsets and then an edge. Each kind has a pass
// of its own over the whole cohort, so that the smaller array's pages stay in the TLB.
#include "graphbsp/core/random.hpp"
#include "src/walk/ppr/estimator.hpp"
#include "src/walk/ppr/grouping.hpp"

namespace graphbsp::ppr {
namespace {

/// A single walker's tag is its source's place in the cohort, then bits that tell it from others.
constexpr int kStateBits = 20;
constexpr std::uint32_t kStateMask = (1U << kStateBits) - 1;
static_assert(kMaxCohort == 1U << (32 - kStateBits));

/// Visits repeat often enough for a whole tally to pay unless there are this many times more
/// vertices.
constexpr std::size_t kDenseVisits = 4;

/// Calls `visit(word, row)` for each word, with its row's offsets in the cache.
template <class Visit>
void for_each_row(std::span<const Word> words, const SamplerBlock block, std::uint32_t first,
                  Visit&& visit) {
  with_prefetch(
      words.size(), [&](std::size_t i) { block.prefetch_row(vertex_of(words[i]) - first); },
      [&](std::size_t i) { visit(words[i], vertex_of(words[i]) - first); });
}

/// Replaces the edge in each pick by its target, and returns the end of the arrivals. `out` may be
/// the picks' own place, or lie before it.
template <bool kWeighted>
Word* read_targets(std::span<const Word> picks, const std::uint32_t* coins,
                   const SamplerBlock& block, Word* out) {
  const auto fetch = [&](std::size_t i) { block.prefetch_edge<kWeighted>(vertex_of(picks[i])); };
  with_prefetch(picks.size(), fetch, [&](std::size_t i) {
    const std::uint32_t target =
        block.target<kWeighted>({vertex_of(picks[i]), kWeighted ? coins[i] : 0});
    *out = make_word(target, low_of(picks[i]));
    out += !kWeighted || target != raw(kNoNumber);
  });
  return out;
}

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
        // Younger cohorts get this memory while it is still in the cache.
        sources_[source].mail.words = {};
        departures_[source] = {};
        return true;
      });
      Estimator::send();
    }
    context_.post.scatter(*singles_);
    if (!context_.sampler.at_hand() || singles_->words.size() < singles_->words.capacity() / 8)
      singles_->words.shrink_to_fit();
  }

  Mass tally(std::size_t source, std::size_t needed, Buffer<Word>& scores) override {
    Workspace& space = context_.workspaces.mine();
    VisitLog& log = sources_[source].visits;
    const std::span<const Word> visits = log.view(space.visits);
    const bool mostly_distinct = visits.size() < context_.graph.local_count() / kDenseVisits;
    const auto expected =
        static_cast<Mass>(start_mass(context_.options) / context_.options.restart);
    Mass total = 0;
    const bool sifted =
        mostly_distinct && space.sieve.sift(visits, needed, expected, space.tally, total);
    if (!sifted) {
      space.tally.reset(most_distinct(visits.size()));
      space.tally.add(visits);
    }
    const Mass tallied = space.tally.append_to(scores);
    // The refiner needs every visit, and a whole tally is their shorter form.
    if (!context_.options.refines() || !sifted) log.clear();
    if (context_.options.refines() && !sifted) log.recent().append(scores);
    context_.relieve(log);
    return sifted ? total : tallied;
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
  Word* hop_singles(std::span<Word> walkers, const SamplerBlock block, Word* out) const {
    const auto survival = static_cast<std::uint32_t>(onward_ * 0x1p32);
    const std::uint64_t* const keys = step_keys_.data();
    Buffer<std::uint32_t>& coin_space = context_.workspaces.mine().numbers;
    coin_space.resize(kWeighted ? walkers.size() : 0);
    std::uint32_t* const coins = coin_space.data();
    std::size_t count = 0;
    for_each_row(walkers, block, context_.graph.first_number(),
                 [&](Word walker, std::uint32_t row) {
                   const std::uint64_t bits = mix(walker ^ keys[low_of(walker) >> kStateBits]);
                   const Pick pick = block.choose(row, bits >> 32);
                   const bool survives = low_of(bits) < survival;
                   const bool has_edges = block.degree(row) != 0;
                   walkers[count] = make_word(pick.edge, low_of(walker));
                   if constexpr (kWeighted) coins[count] = pick.coin;
                   count += survives & has_edges;
                 });
    return read_targets<kWeighted>(walkers.first(count), coins, block, out);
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
    Workspace& space = context_.workspaces.mine();
    Buffer<Word>& arrivals = sources_[source].mail.words;
    Buffer<Word>& heavy = space.received;
    heavy.clear();
    Word* picks = nullptr;
    std::uint32_t* coins = nullptr;
    double room = 0;
    std::size_t count = 0;
    const double onward = onward_;
    for_each_row(groups, block, context_.graph.first_number(), [&](Word group, std::uint32_t row) {
      const double degree = block.degree(row);
      const double mass = mass_of(group) * onward;
      const double walkers =
          std::max(mass * per_whole, std::min(mass * per_fine, grouping.allowance));
      if (!grouping.launched && walkers >= degree) {
        prefetch(block.neighbors + block.begin(row));
        heavy.push_back(group);
        return;
      }
      if (static_cast<std::int64_t>(count) + walkers >= room) [[unlikely]] {
        constexpr std::size_t kSlack = 4;  // for rounding, and for picks that are not kept
        space.letter.resize(
            std::max<std::size_t>(space.letter.capacity(), count + walkers + 2 * kSlack));
        space.numbers.resize(kWeighted ? space.letter.size() : 0);
        picks = space.letter.data();
        coins = space.numbers.data();
        room = space.letter.size() - kSlack;
      }
      const std::uint64_t bits = mix(key + vertex_of(group) * kGoldenRatio);
      const double stride = degree / walkers;
      // Launched walkers get consecutive states; the others, the mass that each stands for.
      std::uint32_t low = grouping.launched
                              ? source << kStateBits | (bits & kStateMask)
                              : std::bit_cast<std::uint32_t>(static_cast<float>(mass / walkers));
      double position = unit_interval(bits) * stride;
      const std::uint32_t begin = block.begin(row);
      const auto pick = [&] {
        const Word fixed = Word(static_cast<std::int64_t>(std::min(degree, position) * 0x1p31))
                           << 1;
        picks[count] = make_word(begin + vertex_of(fixed), low);
        if constexpr (kWeighted) coins[count] = low_of(fixed);
        count += position < degree;
        if (grouping.launched) low = (low & ~kStateMask) | ((low + 1) & kStateMask);
        position += stride;
      };
      pick();  // most groups make no more than two picks, which cost no branch
      do {
        pick();
      } while (position < degree);
    });
    Word* const out = arrivals.extend(count);
    arrivals.truncate(read_targets<kWeighted>({picks, count}, coins, block, out));
    for (const Word group : heavy) {
      split_evenly(block, vertex_of(group) - context_.graph.first_number(),
                   mass_of(group) * onward_, arrivals);
    }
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
