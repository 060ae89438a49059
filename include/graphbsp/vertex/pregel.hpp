// Pregel's model on a Mailbox: in each superstep, every vertex that is awake or has messages
// computes. All are awake at first.
#pragma once

#include <cstdint>
#include <span>

#include "graphbsp/vertex/frontier.hpp"
#include "graphbsp/vertex/mailbox.hpp"
#include "graphbsp/vertex/rows.hpp"

namespace graphbsp {

template <class Message>
class Pregel {
 public:
  /// The vertex that is computing.
  class Context {
   public:
    Vertex vertex() const { return vertex_; }
    /// From 0.
    std::uint64_t superstep() const { return pregel_.superstep_; }
    /// The targets of its out-edges, in rising order, and the weight of each.
    std::span<const VertexNumber> neighbors() const {
      return records_in<VertexNumber>(std::as_bytes(edges_.neighbors_of(raw(vertex_))));
    }
    Weight weight(std::size_t neighbor) const {
      return edges_.weight(edges_.begin(raw(vertex_)) + neighbor);
    }

    void send(VertexNumber to, const Message& message) { pregel_.mail_.send(vertex_, to, message); }
    void send_to_neighbors(const Message& message) {
      pregel_.mail_.send(vertex_, neighbors(), message);
    }
    /// Sleeps until a message comes.
    void vote_to_halt() { halted_ = true; }

   private:
    friend Pregel;
    Context(Pregel& pregel, const EdgeBlock& edges, Vertex vertex)
        : pregel_(pregel), edges_(edges), vertex_(vertex) {}

    Pregel& pregel_;
    const EdgeBlock& edges_;
    Vertex vertex_;
    bool halted_ = false;
  };

  explicit Pregel(const Graph& graph) : graph_(graph), mail_(graph), awake_(graph) {
    for_each_vertex(graph, [&](Vertex vertex) { awake_.add(vertex); });
  }

  /// Collective. Calls `compute(Context&, span of messages)` on many threads, and returns whether
  /// any vertex is left to compute.
  template <class Compute>
  bool step(Compute&& compute) {
    awake_.take(active_, Order::kRising);
    halted_.resize(active_.size());
    parallel_ranges(active_.size(), kGrain, [&](std::size_t first, std::size_t last) {
      const auto row_at = [&](std::size_t i) { return raw(active_[first + i]); };
      const auto compute_rows = [&](const EdgeBlock& edges, std::size_t begin, std::size_t end) {
        for (std::size_t i = first + begin; i < first + end; ++i) {
          Context context(*this, edges, active_[i]);
          compute(context, mail_.messages(active_[i]));
          halted_[i] = context.halted_;
        }
      };
      for_each_stretch(graph_.out_edges(), last - first, row_at, spaces_.mine(), compute_rows);
    });
    for (std::size_t i = 0; i < active_.size(); ++i) {
      if (!halted_[i]) awake_.add(active_[i]);
    }
    mail_.deliver();
    for (const Vertex vertex : mail_.recipients()) awake_.add(vertex);
    ++superstep_;
    return awake_.size().vertices > 0;
  }

  void keep_in(State& state) {
    mail_.keep_in(state);
    awake_.keep_in(state);
    state.replicated(superstep_);
  }

 private:
  static constexpr std::size_t kGrain = 512;

  const Graph& graph_;
  Mailbox<Message> mail_;
  Frontier awake_;
  std::uint64_t superstep_ = 0;
  Buffer<Vertex> active_;
  Buffer<bool> halted_;  // beside active_
  PerThread<BlockSpace> spaces_;
};

}  // namespace graphbsp
