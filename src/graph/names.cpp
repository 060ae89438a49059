#include "graphbsp/graph/names.hpp"

#include <algorithm>
#include <boost/iterator/counting_iterator.hpp>
#include <cstring>
#include <utility>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/error.hpp"

namespace graphbsp {
namespace {

void append_name(Buffer<char>& text, std::string_view name) {
  text.append(name);
  text.push_back('\0');
}

/// The first index below `count` for which `before` is false.
template <class Before>
std::size_t first_not(std::size_t count, Before&& before) {
  using Index = boost::counting_iterator<std::size_t>;
  return *std::partition_point(Index(0), Index(count), before);
}

}  // namespace

NameList::NameList(Buffer<char> text) : text_(std::move(text)) {
  starts_.reserve(std::count(text_.begin(), text_.end(), '\0') + 1);
  for (std::size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\0') starts_.push_back(i + 1);
  }
}

Names::Names(Communicator& comm, NameList run, std::optional<VertexId> first_of_side_1)
    : comm_(&comm), run_(std::move(run)), first_of_side_1_(first_of_side_1) {
  std::vector<std::uint32_t> bounds{0};
  std::uint64_t total = 0;
  for (const std::uint64_t count : comm.all_gather(run_.size())) bounds.push_back(total += count);
  if (total > kMaxVertices) {
    throw bad_input("the graph has {} names; the limit is {}", total, kMaxVertices);
  }
  runs_ = RangeIndex(std::move(bounds));
  for (std::size_t i = 0; i < run_.size(); ++i) longest_ = std::max(longest_, run_[i].size());
  longest_ = comm.max(longest_);
  const std::span<const char> first = run_.empty() ? std::span("") : run_.text(0, 1);
  first_names_ = NameList(all_gather(comm, first).records);
}

NameList Names::look_up(std::span<const VertexId> ids) const {
  Outbox<std::uint32_t> questions(*comm_);
  for (const VertexId id : ids) {
    if (id != kNoId) questions.to(runs_.find(raw(id))).push_back(raw(id));
  }
  const Inbox<std::uint32_t> asked = exchange_all(*comm_, questions);

  Outbox<char> replies(*comm_);
  const std::uint64_t first = first_in_run();
  for (int rank = 0; rank < comm_->size(); ++rank) {
    Buffer<char>& text = replies.to(rank);
    for (const std::uint32_t id : asked.from(rank)) append_name(text, run_[id - first]);
  }
  Inbox<char> answered = exchange_all(*comm_, replies);

  NameList names;
  for (const VertexId id : ids) {
    if (id == kNoId) {
      names.push_back("");
      continue;
    }
    std::size_t& next = answered.first_from[runs_.find(raw(id))];
    const std::string_view name = &answered.records[next];
    names.push_back(name);
    next += name.size() + 1;
  }
  return names;
}

Buffer<VertexId> Names::find(const NameList& names, int side) const {
  const std::uint64_t side_begin = side == 0 ? 0 : raw(first_of_side_1());
  const std::uint64_t side_end = side == 0 ? raw(first_of_side_1()) : size();
  const auto part_of_side = [&](int rank) {
    return std::pair(std::clamp<std::uint64_t>(runs_.begin(rank), side_begin, side_end),
                     std::clamp<std::uint64_t>(runs_.end(rank), side_begin, side_end));
  };
  std::vector<int> holders;
  for (int rank = 0; rank < comm_->size(); ++rank) {
    if (part_of_side(rank).first < part_of_side(rank).second) holders.push_back(rank);
  }
  if (holders.empty()) return {names.size(), kNoId};

  Buffer<int> holder_of(names.size());
  Outbox<char> questions(*comm_);
  for (std::size_t i = 0; i < names.size(); ++i) {
    // The first holder's run may begin on the other side, so its first name is never compared.
    holder_of[i] = holders[first_not(holders.size() - 1, [&](std::size_t h) {
      return first_names_[holders[h + 1]] <= names[i];
    })];
    append_name(questions.to(holder_of[i]), names[i]);
  }
  const Inbox<char> asked = exchange_all(*comm_, questions);

  const std::uint64_t begin = part_of_side(comm_->rank()).first;
  const std::size_t count = part_of_side(comm_->rank()).second - begin;
  const auto name_at = [&](std::size_t i) { return run_[begin + i - first_in_run()]; };
  Outbox<VertexId> replies(*comm_);
  for (int rank = 0; rank < comm_->size(); ++rank) {
    for (std::size_t next = asked.first_from[rank]; next < asked.first_from[rank + 1];) {
      const std::string_view name = &asked.records[next];
      next += name.size() + 1;
      const std::size_t place = first_not(count, [&](std::size_t i) { return name_at(i) < name; });
      const bool found = place < count && name_at(place) == name;
      replies.to(rank).push_back(found ? static_cast<VertexId>(begin + place) : kNoId);
    }
  }
  Inbox<VertexId> answered = exchange_all(*comm_, replies);

  Buffer<VertexId> ids(names.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    ids[i] = answered.records[answered.first_from[holder_of[i]]++];
  }
  return ids;
}

}  // namespace graphbsp
