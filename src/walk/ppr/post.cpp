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

// Halving the ranks keeps both cursors in registers, and costs nothing for ranks that get nothing.
void Post::split(Mailbox& mailbox, std::span<Word> words, int first_rank, int end_rank,
                 std::span<Word>& own) {
  if (words.empty()) return;
  if (end_rank - first_rank == 1) {
    if (first_rank == graph_.comm().rank()) {
      own = words;
    } else {
      send(first_rank, mailbox, words);
    }
    return;
  }
  const int middle = (first_rank + end_rank) / 2;
  const Word border = make_word(graph_.placement().numbers().begin(middle), 0);
  Word* const high = spare_.mine().data();
  std::size_t lows = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Word word = words[i];
    high[i - lows] = word;
    words[lows] = word;
    lows += word < border;
  }
  std::copy_n(high, words.size() - lows, words.data() + lows);
  split(mailbox, words.first(lows), first_rank, middle, own);
  split(mailbox, words.subspan(lows), middle, end_rank, own);
}

void Post::scatter(Mailbox& mailbox) {
  if (graph_.comm().size() == 1) return;
  spare_.mine().clear();
  spare_.mine().resize(mailbox.words.size());
  std::span<Word> own;
  split(mailbox, mailbox.words, 0, graph_.comm().size(), own);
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
