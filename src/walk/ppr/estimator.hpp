// A method of spreading a cohort's mass over the graph, one step a superstep.
//
// A step is count, plan, hop and send. Between count and plan the census is summed over the ranks,
// so that every decision rests on global facts.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "src/walk/ppr/context.hpp"

namespace graphbsp::ppr {

class Estimator {
 public:
  static constexpr std::uint32_t kNoRow = UINT32_MAX;

  explicit Estimator(Context& context) : context_(context) {}
  virtual ~Estimator() = default;

  /// Puts each source's start into its mailbox. `spare` is one more mailbox, for the whole cohort.
  virtual void begin(std::span<Source> sources, Mailbox& spare) = 0;
  /// Takes in what arrived, and appends this rank's numbers to the census.
  virtual void count(Buffer<std::uint64_t>& census) = 0;
  /// False once nothing moves on any rank.
  virtual bool plan(std::span<const std::uint64_t> census) = 0;
  /// Moves what waits in the block's rows. Blocks come in rising order.
  virtual void hop(const SamplerBlock& block);
  virtual void send();
  /// Appends a visit for each vertex with a score, or at least for the best `needed` and their
  /// ties. Returns this rank's part of the mass that scores are shares of.
  virtual Mass tally(std::size_t source, std::size_t needed, Buffer<Word>& scores) = 0;

  /// What still waits for a block, where edges are not at hand.
  virtual std::uint32_t lowest_waiting_row() const;
  virtual std::uint64_t waiting() const;

 protected:
  /// A source's groups that are about to hop.
  struct Departures {
    Buffer<Word> groups;
    std::size_t gone = 0;
  };

  void adopt(std::span<Source> sources);
  /// Adds `mass` to the source's mailbox, shared among those of its seeds that this rank owns.
  void place_at_seeds(Source& source, double mass) const;
  /// Call once `words` is complete.
  void order_by_block(std::span<Word> words) const;
  /// The front of `words` whose rows lie in the block.
  std::span<Word> within(const SamplerBlock& block, std::span<Word> words) const;
  /// Gives each out-edge its exact share of `mass`.
  void split_evenly(const SamplerBlock& block, std::uint32_t row, double mass,
                    Buffer<Word>& out) const;
  /// Appends where the groups arrive to the source's mailbox.
  virtual void spread(std::size_t source, std::span<const Word> groups,
                      const SamplerBlock& block) = 0;

  Context& context_;
  std::span<Source> sources_;
  std::vector<Departures> departures_;
};

/// The mass that a start has, and that of one of its walks.
double start_mass(const PprOptions& options);
double walker_mass(const PprOptions& options);

/// A walker's tag has room for this many sources.
inline constexpr std::size_t kMaxCohort = 4096;

std::unique_ptr<Estimator> make_walk_estimator(Context& context);
std::unique_ptr<Estimator> make_push_estimator(Context& context);

}  // namespace graphbsp::ppr
