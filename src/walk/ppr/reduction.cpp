#include "src/walk/ppr/reduction.hpp"

#include <algorithm>
#include <cmath>

#include "src/walk/ppr/estimator.hpp"

namespace graphbsp::ppr {
namespace {

constexpr std::size_t kMinCandidates = 200;
constexpr std::size_t kOfferWords = sizeof(Offer) / sizeof(Word);
/// An even share, and this many standard deviations more.
constexpr double kOfferMargin = 3;

Word take(std::span<const Word>& words) {
  const Word first = words.front();
  words = words.subspan(1);
  return first;
}

std::span<const Word> as_words(std::span<const Offer> offers) {
  return records_in<Word>(std::as_bytes(offers));
}

void take_offers(std::span<const Word>& words, std::size_t count, Buffer<Offer>& offers) {
  if (count > 0) std::memcpy(offers.extend(count), words.data(), count * sizeof(Offer));
  words = words.subspan(count * kOfferWords);
}

/// A bitmap of the values that are not 0, then those values. With many ranks, few are.
void pack_sparse(std::span<const Word> values, Buffer<Word>& letter) {
  const std::size_t bitmap = letter.size();
  const std::size_t bitmap_words = (values.size() + 63) / 64;
  std::fill_n(letter.extend(bitmap_words), bitmap_words, 0);
  Word* out = letter.extend(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    *out = values[i];
    out += values[i] != 0;
    letter[bitmap + i / 64] |= Word{values[i] != 0} << i % 64;
  }
  letter.truncate(out);
}

void add_sparse(std::span<const Word>& words, std::span<Word> sums) {
  const std::span<const Word> bitmap = words.first((sums.size() + 63) / 64);
  words = words.subspan(bitmap.size());
  for (std::size_t i = 0; i < bitmap.size(); ++i) {
    for (Word rest = bitmap[i]; rest != 0; rest &= rest - 1) {
      sums[64 * i + std::countr_zero(rest)] += take(words);
    }
  }
}

double share_of_start(const Source& source, std::uint32_t vertex) {
  const auto seed = std::partition_point(source.seeds.begin(), source.seeds.end(),
                                         [&](const Seed& s) { return raw(s.vertex) < vertex; });
  return seed != source.seeds.end() && raw(seed->vertex) == vertex ? seed->share : 0;
}

/// An inflow for each candidate, and then its factor if there is one.
std::size_t values_per_candidate(const Ranking& ranking) {
  return ranking.context.options.normalize == Normalize::kNone ? 1 : 2;
}

}  // namespace

Ranking::Ranking(Context& context, Refiner* refiner)
    : context(context),
      refiner(refiner),
      shortlister(context, refiner),
      finished(context.graph, context.options.top),
      candidates(refiner != nullptr ? std::max(2 * context.options.top, kMinCandidates)
                                    : context.options.top) {
  const double even = static_cast<double>(candidates) / context.graph.comm().size();
  first_offers =
      std::min<std::size_t>(candidates, std::ceil(even + kOfferMargin * std::sqrt(even)));
}

void Reduction::announce_neighbors(Context& context, Source& source) {
  const Graph& graph = context.graph;
  for (const Seed& seed : source.seeds) {
    if (!graph.owns(seed.vertex)) continue;
    const std::uint32_t row = raw(graph.local(seed.vertex));
    const EdgeBlock block = graph.out_edges().row(row, context.workspaces.mine().edges.edges);
    for (const std::uint32_t target : block.neighbors_of(row)) {
      source.mail.words.push_back(make_word(target, 0));
    }
  }
  context.post.scatter(source.mail);
}

void Reduction::note_exclusions(const Context& context, Source& source) {
  excluded_.clear();
  if (context.options.exclude == Exclude::kNone) return;
  excluded_.append(source.mail.words);
  source.mail.words.clear();
  for (const Seed& seed : source.seeds) {
    if (context.graph.owns(seed.vertex)) excluded_.push_back(make_word(raw(seed.vertex), 0));
  }
  sort_keys(excluded_);
}

void Reduction::offer(Ranking& ranking, Source& source, std::span<const Word> scores, Mass total) {
  Context& context = ranking.context;
  ranking.shortlister.pick(scores, excluded_, ranking.candidates, own_best_);
  if (total == 0 && own_best_.empty()) return;
  const std::size_t count = std::min(own_best_.size(), ranking.first_offers);
  const std::uint32_t sender = context.graph.comm().rank() << 1 | (count < own_best_.size());
  Buffer<Word>& letter = context.workspaces.mine().letter;
  letter.clear();
  letter.append({{make_word(sender, count), static_cast<Word>(total)}});
  letter.append(as_words(own_best_.span().first(count)));
  context.post.send(source.owner, source.mail, letter);
}

void Reduction::advance(int stage, Ranking& ranking, Source& source) {
  Buffer<Word>& received = ranking.context.workspaces.mine().received;
  received.clear();
  received.append(source.mail.words);
  source.mail.words.clear();
  const bool is_owner = source.owner == ranking.context.graph.comm().rank();
  if (stage == 0 && is_owner) ask_for_more(ranking, source, received);
  if (stage == 1) offer_more(ranking, source, received);
  if (stage == 2 && is_owner) choose(ranking, source, received);
  if (stage == 3) send_inflows(ranking, source, received);
  if (stage == 4 && is_owner) refine(ranking, source, received);
  if (stage + 1 == stages(ranking)) {
    *this = {};
    source.mail.words = {};
  }
}

void Reduction::ask_for_more(Ranking& ranking, Source& source, std::span<const Word> received) {
  chosen_.clear();
  total_ = 0;
  std::vector<std::pair<int, Offer>> last_offers;  // of ranks that have more
  while (!received.empty()) {
    const Word head = take(received);
    total_ += static_cast<Mass>(take(received));
    take_offers(received, low_of(head), chosen_);
    if ((vertex_of(head) & 1) != 0) last_offers.emplace_back(vertex_of(head) >> 1, chosen_.back());
  }
  if (ranking.context.graph.comm().size() > 1) sort_keys(chosen_);
  const Offer bar = chosen_.size() >= ranking.candidates ? chosen_[ranking.candidates - 1]
                                                         : Offer{UINT64_MAX, UINT64_MAX};
  for (const auto& [rank, last] : last_offers) {
    if (better(last, bar)) ranking.context.post.send(rank, source.mail, as_words({&bar, 1}));
  }
}

void Reduction::offer_more(Ranking& ranking, Source& source, std::span<const Word> received) {
  if (received.empty()) return;
  const Offer bar{received[0], received[1]};
  const std::span<const Offer> rest = own_best_.span().subspan(ranking.first_offers);
  const auto end = std::lower_bound(rest.begin(), rest.end(), bar, better);
  ranking.context.post.send(source.owner, source.mail, as_words({rest.begin(), end}));
}

void Reduction::choose(Ranking& ranking, Source& source, std::span<const Word> received) {
  if (!received.empty()) {
    take_offers(received, received.size() / kOfferWords, chosen_);
    sort_keys(chosen_);
  }
  chosen_.resize(std::min(chosen_.size(), ranking.candidates));
  if (ranking.refiner == nullptr) return finish(ranking, source);

  // Their count and then the candidates, two to a word.
  Buffer<std::uint32_t>& list = ranking.context.workspaces.mine().numbers;
  list.assign(1, 0);
  for (const Offer& offer : chosen_) {
    if (wants_refining(offer)) list.push_back(vertex_of(offer));
  }
  list[0] = list.size() - 1;
  if (list.size() % 2 != 0) list.push_back(0);
  for (int rank = 0; rank < ranking.context.graph.comm().size(); ++rank) {
    ranking.context.post.send(rank, source.mail, records_in<Word>(std::as_bytes(list.span())));
  }
}

void Reduction::send_inflows(Ranking& ranking, Source& source, std::span<const Word> received) {
  if (source.visits.size() == 0) return;
  Context& context = ranking.context;
  Workspace& space = context.workspaces.mine();
  const auto list = records_in<std::uint32_t>(std::as_bytes(received));
  const std::span<const std::uint32_t> candidates = list.subspan(1, list[0]);
  Buffer<Word>& values = space.scores;
  values.resize(candidates.size());
  ranking.refiner->sum_inflows(source.visits, candidates, reinterpret_cast<Mass*>(values.data()));
  if (values_per_candidate(ranking) == 2) {
    for (const std::uint32_t vertex : candidates) {
      const bool mine = context.graph.owns(VertexNumber{vertex});
      values.push_back(mine ? make_visit(0, ranking.shortlister.factor(vertex)) : 0);
    }
  }
  space.letter.clear();
  pack_sparse(values, space.letter);
  context.post.send(source.owner, source.mail, space.letter);
}

void Reduction::refine(Ranking& ranking, Source& source, std::span<const Word> received) {
  const std::size_t count = std::count_if(chosen_.begin(), chosen_.end(), wants_refining);
  Buffer<Word>& sums = ranking.context.workspaces.mine().scores;
  sums.assign(count * values_per_candidate(ranking), 0);
  while (!received.empty()) add_sparse(received, sums);

  const double start = start_mass(ranking.context.options);
  std::size_t i = 0;
  for (Offer& offer : chosen_) {
    if (!wants_refining(offer)) continue;
    const double mass =
        static_cast<Mass>(sums[i]) + start * share_of_start(source, vertex_of(offer));
    const float factor = sums.size() > count ? mass_of(sums[count + i]) : 1;
    offer = with_value(offer, static_cast<float>(mass * factor));
    ++i;
  }
  finish(ranking, source);
}

void Reduction::finish(Ranking& ranking, const Source& source) {
  const auto total = static_cast<double>(total_);
  for (Offer& offer : chosen_)
    offer = with_value(offer, static_cast<float>(value_of(offer) / total));
  sort_keys(chosen_);
  while (!chosen_.empty() && value_of(chosen_.back()) == 0) chosen_.pop_back();
  ranking.finished.add(source.row, total / walker_mass(ranking.context.options), chosen_);
}

}  // namespace graphbsp::ppr
