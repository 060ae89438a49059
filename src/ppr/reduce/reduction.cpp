#include "src/ppr/reduce/reduction.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace graphbsp::ppr {
namespace {

/// Precedes a rank's first offers.
struct OfferHead {
  Totals totals;
  std::int32_t sender;
  std::uint32_t count;
  std::uint64_t has_more;  // 1 or 0
};

/// An even share of the candidates, and three standard deviations more.
std::size_t first_offers(std::size_t candidates, int ranks) {
  const double even = static_cast<double>(candidates) / ranks;
  return std::min(candidates, static_cast<std::size_t>(std::ceil(even + 3 * std::sqrt(even))));
}

/// A bitmap of the sums that are not 0, then those sums. With many ranks, few are.
void pack_sparse(std::span<const VisitSum> sums, Channel& message) {
  const std::size_t words = (sums.size() + 63) / 64;
  message.bytes.resize(words * sizeof(std::uint64_t) + sums.size_bytes());
  std::uint64_t* const bitmap = message.records<std::uint64_t>().data();
  auto* out = reinterpret_cast<VisitSum*>(std::fill_n(bitmap, words, 0));
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const bool present = (sums[i].mass | sums[i].deviation) != 0;
    *out = sums[i];
    out += present;
    bitmap[i / 64] |= std::uint64_t{present} << i % 64;
  }
  message.truncate(out);
}

void add_sparse(MessageReader& message, std::span<VisitSum> sums) {
  const std::span<const std::uint64_t> bitmap =
      message.take<std::uint64_t>((sums.size() + 63) / 64);
  for (std::size_t i = 0; i < bitmap.size(); ++i) {
    for (std::uint64_t rest = bitmap[i]; rest != 0; rest &= rest - 1) {
      sums[64 * i + std::countr_zero(rest)] += message.take<VisitSum>();
    }
  }
}

double share_of_start(const Attempt& attempt, VertexNumber vertex) {
  const auto seed = std::partition_point(attempt.seeds.begin(), attempt.seeds.end(),
                                         [&](const Seed& s) { return s.vertex < vertex; });
  return seed != attempt.seeds.end() && seed->vertex == vertex ? seed->share : 0;
}

bool is_refined(const Candidate& vertex) { return vertex.refined != 0; }

}  // namespace

void Reduction::announce_neighbors(Context& context, Attempt& attempt) {
  const Graph& graph = context.graph;
  for (const Seed& seed : attempt.seeds) {
    if (!graph.owns(seed.vertex)) continue;
    const std::uint32_t row = raw(graph.local(seed.vertex));
    const EdgeBlock block = graph.out_edges().row(row, context.workspaces.mine().edges.edges);
    attempt.channel.bytes.append(std::as_bytes(block.neighbors_of(row)));
  }
  context.router.scatter<VertexNumber>(attempt.channel);
}

void Reduction::note_exclusions(const Ranking& ranking, Attempt& attempt) {
  const Context& context = ranking.context;
  excluded_.clear();
  excluded_.append(attempt.channel.records<VertexNumber>());
  attempt.channel.bytes.clear();
  excluded_.append(ranking.starts->excluded[attempt.row]);
  if (context.options.excludes_source()) {
    for (const Seed& seed : attempt.seeds) {
      if (context.graph.owns(seed.vertex)) excluded_.push_back(seed.vertex);
    }
  }
  sort_keys({reinterpret_cast<std::uint32_t*>(excluded_.data()), excluded_.size()});
  excluded_.truncate(std::unique(excluded_.begin(), excluded_.end()));
  attempt.totals.excluded = std::ranges::count_if(excluded_, [&](VertexNumber vertex) {
    return ranking.factors[context.graph.local(vertex)] != 0;
  });
}

std::span<const Candidate> Reduction::best_on_this_rank(Ranking& ranking, const Attempt& attempt,
                                                        std::size_t count) const {
  return ranking.shortlister.pick(attempt.visits.view(ranking.context.workspaces.mine().visits),
                                  excluded_, count, attempt.effort,
                                  ranking.refiner_for(attempt.effort));
}

void Reduction::offer(Ranking& ranking, Attempt& attempt) {
  Context& context = ranking.context;
  const Communicator& comm = context.graph.comm();
  stage_ = Stage::kAskForMore;
  if (attempt.visits.size() == 0 && attempt.totals == Totals{}) return;
  // One more than is offered tells whether there are more.
  const std::size_t share = first_offers(attempt.effort.candidates, comm.size());
  const std::span<const Candidate> best =
      best_on_this_rank(ranking, attempt, std::min(share + 1, attempt.effort.candidates));
  offered_ = std::min(best.size(), share);
  Channel& message = context.workspaces.mine().message;
  message.bytes.clear();
  message.push_back(OfferHead{attempt.totals, comm.rank(), static_cast<std::uint32_t>(offered_),
                              best.size() - offered_});
  message.bytes.append(std::as_bytes(best.first(offered_)));
  context.router.send(attempt.owner, attempt.channel, message.bytes);
  if (comm.size() > 1) context.spill_if_short(attempt.visits);
}

void Reduction::advance(Ranking& ranking, Attempt& attempt) {
  // What this stage sends to its own rank goes into the channel, so that is emptied first.
  Channel& received = ranking.context.workspaces.mine().received;
  received.bytes.clear();
  received.bytes.append(attempt.channel.bytes);
  attempt.channel.bytes.clear();
  const MessageReader reader(received.bytes);
  const bool is_owner = attempt.owner == ranking.context.graph.comm().rank();
  const bool refines = ranking.refiner_for(attempt.effort) != nullptr;
  switch (stage_) {
    case Stage::kAskForMore:
      if (is_owner) ask_for_more(ranking, attempt, reader);
      stage_ = Stage::kOfferMore;
      return;
    case Stage::kOfferMore:
      offer_more(ranking, attempt, reader);
      stage_ = Stage::kChoose;
      return;
    case Stage::kChoose:
      if (is_owner) choose(ranking, attempt, received.records<Candidate>());
      if (!refines) break;
      if (is_owner) request_inflows(ranking, attempt);
      stage_ = Stage::kSumInflows;
      return;
    case Stage::kSumInflows:
      send_inflows(ranking, attempt, received.records<VertexNumber>());
      stage_ = Stage::kRefine;
      return;
    case Stage::kRefine:
      if (is_owner) refine(ranking, attempt, reader);
      break;
    case Stage::kDone:
      return;
  }
  const bool finished = is_owner && ranking.conclude(attempt, totals_, selection_, chosen_);
  if (!finished && refines && !attempt.effort.final && (is_owner || attempt.visits.size() > 0)) {
    ranking.context.spill_if_short(attempt.visits);
    ranking.context.earlier_walks.hold(attempt.row, {std::exchange(attempt.visits, {}), totals_});
  }
  *this = {};
  attempt.visits.clear();
  attempt.channel.bytes = {};
}

void Reduction::ask_for_more(Ranking& ranking, Attempt& attempt, MessageReader received) {
  std::vector<std::pair<int, Candidate>> last_offers;  // of ranks that have more
  while (!received.empty()) {
    const OfferHead& head = received.take<OfferHead>();
    totals_ += head.totals;
    chosen_.append(received.take<Candidate>(head.count));
    if (head.has_more != 0) last_offers.emplace_back(head.sender, chosen_.back());
  }
  const std::size_t wanted = attempt.effort.candidates;
  if (ranking.context.graph.comm().size() > 1) ranking.sorter().sort(chosen_, wanted);
  const Candidate to_beat = chosen_.size() == wanted ? chosen_.back() : Candidate{};
  for (const auto& [rank, last] : last_offers) {
    if (!better(last, to_beat)) continue;
    ranking.context.router.send(rank, attempt.channel, std::as_bytes(std::span(&to_beat, 1)));
  }
}

void Reduction::offer_more(Ranking& ranking, Attempt& attempt, MessageReader received) {
  if (received.empty()) return;
  const auto rest =
      best_on_this_rank(ranking, attempt, attempt.effort.candidates).subspan(offered_);
  const auto end = std::lower_bound(rest.begin(), rest.end(), received.take<Candidate>(), better);
  ranking.context.router.send(attempt.owner, attempt.channel,
                              std::as_bytes(std::span(rest.begin(), end)));
}

void Reduction::choose(Ranking& ranking, Attempt& attempt, std::span<const Candidate> received) {
  if (!received.empty()) {
    chosen_.append(received);
    ranking.sorter().sort(chosen_, attempt.effort.candidates);
  }
  selection_ = Selection(chosen_, attempt.effort.candidates);
}

void Reduction::request_inflows(Ranking& ranking, Attempt& attempt) const {
  Channel& message = ranking.context.workspaces.mine().message;
  message.bytes.clear();
  for (const Candidate& candidate : chosen_) {
    if (is_refined(candidate)) message.push_back(candidate.vertex);
  }
  for (int rank = 0; rank < ranking.context.graph.comm().size(); ++rank) {
    ranking.context.router.send(rank, attempt.channel, message.bytes);
  }
}

void Reduction::send_inflows(Ranking& ranking, Attempt& attempt,
                             std::span<const VertexNumber> requested) {
  if (attempt.visits.size() == 0 || requested.empty()) return;
  Channel& message = ranking.context.workspaces.mine().message;
  const std::span<const Visit> visits =
      attempt.visits.view(ranking.context.workspaces.mine().visits);
  pack_sparse(ranking.refiner->sum_inflows(visits, requested), message);
  ranking.context.router.send(attempt.owner, attempt.channel, message.bytes);
}

void Reduction::refine(Ranking& ranking, const Attempt& attempt, MessageReader received) {
  Buffer<VisitSum>& inflows = ranking.context.workspaces.mine().sums;
  inflows.assign(std::count_if(chosen_.begin(), chosen_.end(), is_refined), {});
  while (!received.empty()) add_sparse(received, inflows);

  const double start = attempt.effort.start_mass();
  const VisitSum* inflow = inflows.data();
  for (Candidate& candidate : chosen_) {
    if (!is_refined(candidate)) continue;
    const double mass = inflow->mass + start * share_of_start(attempt, candidate.vertex);
    candidate.score = static_cast<float>(mass * candidate.factor);
    candidate.deviation = static_cast<float>(inflow->deviation) * candidate.factor;
    ++inflow;
  }
}

}  // namespace graphbsp::ppr
