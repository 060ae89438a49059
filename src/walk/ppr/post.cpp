// On the wire, a word of address and length precedes each run of words.
#include "src/walk/ppr/post.hpp"

#include <cstring>

#include "graphbsp/core/error.hpp"

namespace graphbsp::ppr {

void Post::send(int rank, Mailbox& mailbox, std::span<const Word> words) {
  if (rank == graph_.comm().rank()) return mailbox.words.append(words);
  if (words.empty()) return;
  if (words.size() > UINT32_MAX) throw failure("one source has over 2^32 records for one rank");
  Buffer<Word>& list = outbox_.to(rank);
  list.push_back(make_word(mailbox.address, words.size()));
  list.append(words);
}

void Post::scatter(Mailbox& mailbox) {
  if (graph_.comm().size() == 1) return;
  spare_.mine().clear();
  spare_.mine().resize(mailbox.words.size());
  std::span<Word> own;
  const auto take = [&](int rank, std::span<Word> words) {
    if (rank == graph_.comm().rank()) {
      own = words;
    } else {
      send(rank, mailbox, words);
    }
  };
  split_by_range(
      mailbox.words.span(), spare_.mine().data(), graph_.placement().numbers(), 0,
      graph_.comm().size(), [](Word word) { return vertex_of(word); }, take);
  if (!own.empty()) std::memmove(mailbox.words.data(), own.data(), own.size_bytes());
  mailbox.words.resize(own.size());
}

void Post::deliver(const std::function<Mailbox&(std::uint32_t)>& mailbox_at) {
  // A run may go on in its sender's next slice, which is the next one to arrive.
  std::span<Word> unfilled;
  exchange(graph_.comm(), outbox_, [&](int, std::span<const Word> words) {
    while (!words.empty()) {
      if (unfilled.empty()) {
        const std::uint32_t length = low_of(words.front());
        unfilled = {mailbox_at(vertex_of(words.front())).words.extend(length), length};
        words = words.subspan(1);
      }
      const std::size_t count = std::min(unfilled.size(), words.size());
      std::copy_n(words.data(), count, unfilled.data());
      unfilled = unfilled.subspan(count);
      words = words.subspan(count);
    }
  });
}

}  // namespace graphbsp::ppr
