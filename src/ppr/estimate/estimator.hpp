// A method of spreading a cohort's mass over the graph, one hop a superstep.
//
// A superstep is count, plan, hop and send. Between count and plan the counts are summed over the
// ranks, so that every decision rests on global facts.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "src/ppr/context.hpp"
#include "src/walk/sweep.hpp"

namespace graphbsp::ppr {

/// Attempts are named by their place in the cohort. A group is all the mass that one attempt has
/// on one vertex.
class Estimator {
 public:
  explicit Estimator(Context& context) : context_(context), sampler_(*context.sampler) {}
  virtual ~Estimator() = default;

  /// Puts each attempt's start into its channel. `shared` is one more, for the whole cohort.
  virtual void begin(std::span<Attempt> attempts, Channel& shared) = 0;
  /// Takes in what arrived, and appends this rank's counts.
  virtual void count(Buffer<std::uint64_t>& counts) = 0;
  /// Gets the sums of the counts. False once nothing moves on any rank.
  virtual bool plan(std::span<const std::uint64_t> counts) = 0;
  /// Moves what waits in the block's rows. Blocks come in rising order.
  virtual void hop(const SamplerBlock& block);
  virtual void send();
  /// Once nothing moves. The same thread then tallies each attempt.
  virtual void end() {}
  /// Leaves the attempt a visit for each vertex with a score, or at least for the best `needed`
  /// and their ties, and completes its totals.
  virtual void tally(std::size_t attempt, std::size_t needed) = 0;

  /// What still waits for a block, where the edges are on disk.
  virtual std::uint32_t lowest_waiting_row() const;
  virtual std::uint64_t waiting() const;

 protected:
  /// An attempt's groups that are about to hop.
  struct Departures {
    Buffer<Visit> groups;
    std::size_t gone = 0;
  };

  void adopt(std::span<Attempt> attempts);
  std::uint32_t row_of(VertexNumber vertex) const { return raw(context_.graph.local(vertex)); }
  /// Adds `mass` to the attempt's channel, shared among those of its seeds that this rank owns.
  void place_at_seeds(Attempt& attempt, double mass) const;
  /// Call once the groups are complete.
  void order_by_block(Buffer<Visit>& groups) const;
  /// The front of `records` whose rows lie in the block.
  template <class T>
  std::span<T> within(const SamplerBlock& block, std::span<T> records) const {
    if (sampler_.in_memory()) return records;
    const auto beyond = [&](const T& record) { return row_of(record.vertex) >= block.end_row; };
    return {records.begin(), std::find_if(records.begin(), records.end(), beyond)};
  }
  /// Gives each out-edge its exact share of what goes on from the group.
  void split_evenly(const SamplerBlock& block, const Visit& group, Attempt& attempt) const;
  /// Appends where the groups arrive to the attempt's channel.
  virtual void hop_groups(std::size_t attempt, std::span<const Visit> groups,
                          const SamplerBlock& block) = 0;

  Context& context_;
  const EdgeSampler& sampler_;
  const double damping_ = 1 - context_.options.restart;
  std::span<Attempt> attempts_;
  std::vector<Departures> departures_;
  std::vector<std::uint32_t> grouped_;  // the attempts that may still have groups
};

/// A walker's tag has room for this many attempts.
inline constexpr std::size_t kMaxCohort = 2048;

std::unique_ptr<Estimator> make_walk_estimator(Context& context);
std::unique_ptr<Estimator> make_push_estimator(Context& context);

}  // namespace graphbsp::ppr
