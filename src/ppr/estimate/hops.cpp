#include "src/ppr/estimate/hops.hpp"

#include <bit>
#include <cmath>

#include "graphbsp/core/random.hpp"

namespace graphbsp::ppr {
namespace {

constexpr std::uint32_t kStateMask = (1U << Walker::kStateBits) - 1;

/// Between the two passes of a hop, a record's vertex stands for the edge that it has drawn.
VertexNumber standing_for(std::uint32_t edge) { return VertexNumber{edge}; }

/// Calls `visit(record, row)` for each record, with its row's offsets in the cache.
template <class T, class Visitor>
void for_each_row(std::span<const T> records, const SamplerBlock block, std::uint32_t first,
                  Visitor&& visit) {
  with_prefetch(
      records.size(), [&](std::size_t i) { block.prefetch_row(raw(records[i].vertex) - first); },
      [&](std::size_t i) { visit(records[i], raw(records[i].vertex) - first); });
}

/// Replaces the edge in each record by its target, and returns the end of the arrivals. `out` may
/// be the records' own place, or lie before it.
template <bool kWeighted, class T>
T* read_targets(std::span<const T> records, const std::uint32_t* coins, const SamplerBlock block,
                T* out) {
  const auto fetch = [&](std::size_t i) { block.prefetch_edge<kWeighted>(raw(records[i].vertex)); };
  with_prefetch(records.size(), fetch, [&](std::size_t i) {
    T record = records[i];
    record.vertex =
        VertexNumber{block.target<kWeighted>({raw(record.vertex), kWeighted ? coins[i] : 0})};
    *out = record;
    out += !kWeighted || record.vertex != kNoNumber;
  });
  return out;
}

template <bool kWeighted>
Walker* move_walkers(const HopSetting& setting, std::span<Walker> walkers,
                     const std::uint64_t* keys, Buffer<std::uint32_t>& coin_space, Walker* out) {
  const SamplerBlock block = setting.block;
  const auto survival = static_cast<std::uint32_t>(setting.damping * 0x1p32);
  coin_space.resize(kWeighted ? walkers.size() : 0);
  std::uint32_t* const coins = coin_space.data();
  std::size_t count = 0;
  for_each_row<Walker>(walkers, block, setting.first_number, [&](Walker walker, std::uint32_t row) {
    const std::uint64_t bits = mix(std::bit_cast<std::uint64_t>(walker) ^ keys[walker.label()]);
    const Pick pick = block.choose(row, bits >> 32);
    const bool survives = static_cast<std::uint32_t>(bits) < survival;
    const bool has_edges = block.degree(row) != 0;
    walkers[count] = {walker.tag, standing_for(pick.edge)};
    if constexpr (kWeighted) coins[count] = pick.coin;
    count += survives & has_edges;
  });
  return read_targets<kWeighted, Walker>(walkers.first(count), coins, block, out);
}

/// Makes the Visits of one group's walkers. Each inherits the group's deviation, plus or minus the
/// error of having drawn its edge. Signs alternate, since the group's mass as a whole is kept.
class VisitMaker {
 public:
  using Record = Visit;

  VisitMaker(const Visit& group, double walker_mass, double chance_of_edge, std::uint64_t bits,
             const Cut& /*cut*/)
      : mass_(static_cast<float>(walker_mass)) {
    const float inherited = group.deviation / std::max(group.mass, 1.0F);
    // The inherited deviation already accounts for this share of the variance, so add only the
    // rest.
    const float fresh = std::max(0.0F, 1 - inherited * inherited);
    inherited_ = mass_ * inherited;
    fresh_ = mass_ * std::sqrt(fresh * static_cast<float>(1 - chance_of_edge)) *
             static_cast<float>(1 - static_cast<int>(bits & 2));
  }
  Visit next(std::uint32_t edge) {
    fresh_ = -fresh_;
    return {standing_for(edge), mass_, inherited_ + fresh_};
  }

 private:
  float mass_;
  float inherited_;
  float fresh_;
};

/// Makes one group's Walkers. A walker deviates by its whole mass, up or down, and the signs are
/// dealt out so that on average they add up to the group's deviation.
class WalkerMaker {
 public:
  using Record = Walker;

  WalkerMaker(const Visit& group, double /*walker_mass*/, double /*chance_of_edge*/,
              std::uint64_t bits, const Cut& cut)
      : attempt_(cut.attempt), state_(bits), debt_(bits >> Walker::kStateBits & (kOne - 1)) {
    const float inherited = std::clamp(group.deviation / std::max(group.mass, 1.0F), -1.0F, 1.0F);
    downward_share_ = static_cast<std::uint32_t>((1 - inherited) * (kOne / 2.0F));
  }
  Walker next(std::uint32_t edge) {
    debt_ = debt_ % kOne + downward_share_;
    const std::uint32_t label = attempt_ << 1 | debt_ / kOne;
    return {label << Walker::kStateBits | (state_++ & kStateMask), standing_for(edge)};
  }

 private:
  static constexpr std::uint32_t kOne = 1024;  // shares are in this unit

  std::uint32_t attempt_;
  std::uint32_t state_;
  std::uint32_t debt_;
  std::uint32_t downward_share_;
};

/// Systematic sampling: a group draws edges at a fixed stride from one random offset. That has no
/// bias, and less variance than separate draws.
template <bool kWeighted, class Maker>
void move_groups(const HopSetting& setting, std::span<const Visit> groups, const Cut cut,
                 Buffer<std::uint32_t>& coin_space, Channel& arrivals, Buffer<Visit>& heavy,
                 Totals& totals) {
  using Record = typename Maker::Record;
  constexpr bool kLaunch = std::is_same_v<Record, Walker>;
  constexpr std::size_t kSlack = 4;  // for rounding, and for draws that are not kept
  const SamplerBlock block = setting.block;
  const double damping = setting.damping;
  const double per_fine = 1 / cut.fine_mass;
  const double per_whole = 1 / cut.whole_mass;
  const std::size_t earlier_bytes = arrivals.bytes.size();
  Record* draws = nullptr;
  std::uint32_t* coins = nullptr;
  double room = 0;
  std::size_t count = 0;
  Mass drawn = 0;
  Mass drawn_coarsely = 0;
  for_each_row(groups, block, setting.first_number, [&](const Visit& group, std::uint32_t row) {
    const double degree = block.degree(row);
    const double mass = group.mass * damping;
    const double walkers =
        kLaunch ? mass * per_fine
                : std::max(mass * per_whole, std::min(mass * per_fine, cut.allowance));
    if (!kLaunch && walkers >= degree) {
      prefetch(block.neighbors + block.begin(row));
      heavy.push_back(group);
      return;
    }
    if (static_cast<std::int64_t>(count) + walkers >= room) [[unlikely]] {
      const std::size_t wanted = std::max<std::size_t>(groups.size(), 1.5 * count + walkers);
      const std::size_t records = wanted + 2 * kSlack;
      arrivals.bytes.resize(earlier_bytes + records * sizeof(Record));
      coin_space.resize(kWeighted ? records : 0);
      draws = reinterpret_cast<Record*>(arrivals.bytes.data() + earlier_bytes);
      coins = coin_space.data();
      room = records - kSlack;
    }
    const std::uint64_t bits = mix(cut.key + raw(group.vertex) * kGoldenRatio);
    const double stride = degree / walkers;
    const double walker_mass = kLaunch ? cut.fine_mass : walkers > 0 ? mass / walkers : 0;
    const double moving = degree > 0 ? mass : 0;
    drawn += static_cast<Mass>(moving);
    drawn_coarsely += rounded_up(moving * (walker_mass * per_whole));
    // With weights, the alias method's coin adds error even where every cell is drawn.
    Maker maker(group, walker_mass, (kWeighted ? 0.5 : 1) * (walkers / degree), bits, cut);
    double position = unit_interval(bits) * stride;
    const std::uint32_t begin = block.begin(row);
    const auto draw = [&] {
      // The edge's place in the row, and in the low half the alias method's coin.
      const auto fixed_point =
          std::uint64_t(static_cast<std::int64_t>(std::min(degree, position) * 0x1p31)) << 1;
      draws[count] = maker.next(begin + (fixed_point >> 32));
      if constexpr (kWeighted) coins[count] = static_cast<std::uint32_t>(fixed_point);
      count += position < degree;
      position += stride;
    };
    draw();  // most groups make no more than two draws, which cost no branch
    do {
      draw();
    } while (position < degree);
  });
  if (draws != nullptr) {
    arrivals.truncate(read_targets<kWeighted, Record>({draws, count}, coins, block, draws));
  }
  totals.random_hops += kLaunch ? 0 : count;  // Walkers are counted as they arrive
  totals.drawn += drawn;
  totals.drawn_coarsely += drawn_coarsely;
}

}  // namespace

Walker* hop_walkers(const HopSetting& setting, std::span<Walker> walkers, const std::uint64_t* keys,
                    Buffer<std::uint32_t>& coins, Walker* out) {
  const auto move = setting.block.cells != nullptr ? move_walkers<true> : move_walkers<false>;
  return move(setting, walkers, keys, coins, out);
}

void hop_light_groups(const HopSetting& setting, std::span<const Visit> groups, const Cut& cut,
                      Buffer<std::uint32_t>& coins, Channel& arrivals, Buffer<Visit>& heavy,
                      Totals& totals) {
  const auto move =
      setting.block.cells != nullptr
          ? (cut.launch ? move_groups<true, WalkerMaker> : move_groups<true, VisitMaker>)
          : (cut.launch ? move_groups<false, WalkerMaker> : move_groups<false, VisitMaker>);
  move(setting, groups, cut, coins, arrivals, heavy, totals);
}

}  // namespace graphbsp::ppr
