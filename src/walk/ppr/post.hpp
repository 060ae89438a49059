// Carries words between the ranks' copies of a mailbox. All cohorts share one exchange a superstep.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/graph/graph.hpp"
#include "src/walk/ppr/word.hpp"

namespace graphbsp::ppr {

struct Mailbox {
  std::uint32_t address = 0;  // the same on every rank
  Buffer<Word> words;
};

/// Safe from many threads, for different mailboxes.
class Post {
 public:
  explicit Post(const Graph& graph) : graph_(graph), outbox_(graph.comm()) {}

  /// `words` arrive in one piece. They must not lie in the mailbox.
  void send(int rank, Mailbox& mailbox, std::span<const Word> words);
  /// Sends each word of the mailbox to the owner of its vertex. This rank's own stay.
  void scatter(Mailbox& mailbox);

  /// Collective.
  void deliver(const std::function<Mailbox&(std::uint32_t address)>& mailbox_at);

 private:
  const Graph& graph_;
  Outbox<Word> outbox_;
  PerThread<Buffer<Word>> spare_;
};

}  // namespace graphbsp::ppr
