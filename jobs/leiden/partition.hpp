// A level's vertices divided into groups, as far as one rank needs to know them.
//
// A group is named by a vertex, whose owner keeps its volume. A rank knows the groups of its
// vertices and ghosts by a local index: the slot of the naming vertex if it has one, and else a
// place after the slots. It subscribes to their volumes, and is sent every change.
#pragma once

#include <cstdint>
#include <span>

#include "jobs/leiden/level.hpp"

namespace graphbsp::leiden {

struct Move {
  Vertex vertex;
  std::uint32_t to;  // a group's index
};

class Partition {
 public:
  static Footprint footprint(const GraphShare& share);

  /// Collective. Every vertex is alone, in the group that it names.
  explicit Partition(const Level& level);
  /// Collective. Vertex v is in the group `names[v]`.
  Partition(const Level& level, std::span<const VertexNumber> names);

  /// By slot.
  const std::uint32_t* groups() const { return groups_.data(); }
  /// By group.
  const Units* volumes() const { return volumes_.data(); }
  VertexNumber name(std::uint32_t group) const {
    return group < groups_.size() ? level_.ghosts().number(group)
                                  : further_names_[group - groups_.size()];
  }
  /// Of the group of each owned vertex.
  VertexArray<VertexNumber> names() const;

  /// Collective.
  void apply(std::span<const Move> moves);

 private:
  /// To a group's owner: a change of its volume, or a subscription.
  struct Notice {
    Units change;
    VertexNumber name;
    std::uint32_t subscribers_index;
  };
  struct Entry {
    VertexNumber name = kNoNumber;
    std::uint32_t group = 0;
  };

  std::uint32_t group_named(VertexNumber name);
  Entry& entry_for(VertexNumber name);
  void index_remote_groups();
  void change_volume(std::uint32_t group, Units change);
  void note_change(Vertex name);
  void settle_volumes();

  const Level& level_;
  Buffer<std::uint32_t> groups_;
  Buffer<Units> volumes_;
  Buffer<VertexNumber> further_names_;
  Buffer<Entry> remote_groups_;  // a hash table, by name
  Mirrors subscribers_;
  Outbox<Notice> notices_;
  Buffer<Vertex> changed_;  // owned groups whose subscribers are behind
  Bitset is_changed_;
};

}  // namespace graphbsp::leiden
