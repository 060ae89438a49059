// Items that each belong to a group, which is named by a vertex of any rank: components,
// communities. A rank sends one record for each group, however many of its items are in it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/partition/detail/sparse_bitset.hpp"
#include "graphbsp/vertex/rule.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

/// A combiner for ids and numbers, which have an order but no numeric limits.
template <class Name>
struct LeastName {
  using Value = Name;
  static Name identity() { return Name{std::numeric_limits<std::underlying_type_t<Name>>::max()}; }
  static Name combine(Name a, Name b) { return std::min(a, b); }
};

class Groups {
 public:
  /// Item i is in the group `names[i]`. The names must stay in place.
  Groups(const Graph& graph, std::span<const VertexNumber> names) : graph_(graph), names_(names) {
    if (graph.comm().size() == 1) return;
    for (const VertexNumber name : names) {
      if (!graph.owns(name)) remote_.insert(raw(name));
    }
    remote_names_.resize(remote_.number_members());
    remote_.for_each_word([&](const SparseBitset::Word& word) {
      VertexNumber* out = remote_names_.data() + word.base;
      remote_.for_each_member(word, [&](auto name) { *out++ = static_cast<VertexNumber>(name); });
    });
  }

  /// Collective. For each vertex, the combination of `value_of(i)` over the group that it names.
  /// The order in which values are combined must not matter.
  template <class Combine, class ValueOf>
  VertexArray<typename Combine::Value> reduce(ValueOf&& value_of) const {
    using Value = typename Combine::Value;
    struct Partial {
      Value value;
      VertexNumber name;
    };
    VertexArray<Value> totals(graph_, Combine::identity());
    Buffer<Value> partials(remote_names_.size(), Combine::identity());
    for (std::size_t i = 0; i < names_.size(); ++i) {
      Value& total = value_for(names_[i], totals, partials);
      total = Combine::combine(total, value_of(i));
    }
    Outbox<Partial> outbox(graph_.comm());
    for (std::size_t i = 0; i < partials.size(); ++i) {
      outbox.to(owner(remote_names_[i])).push_back({partials[i], remote_names_[i]});
    }
    exchange(graph_.comm(), outbox, [&](int, std::span<const Partial> arrived) {
      for (const auto& [value, name] : arrived) {
        totals[graph_.local(name)] = Combine::combine(totals[graph_.local(name)], value);
      }
    });
    return totals;
  }

  /// Collective. For each item, the value of the vertex that names its group.
  template <class T>
  Buffer<T> look_up(const VertexArray<T>& values) const {
    const Buffer<T> answers = ask_owners<VertexNumber>(
        graph_.comm(), remote_names_, [&](VertexNumber name) { return owner(name); },
        [&](VertexNumber name) { return values[graph_.local(name)]; });
    Buffer<T> found(names_.size());
    parallel_ranges(found.size(), kVertexGrain, [&](std::size_t i, std::size_t end) {
      for (; i < end; ++i) found[i] = value_for(names_[i], values, answers);
    });
    return found;
  }

  /// Collective. For each item, the least `value_of(i)` in its group: an id or a number.
  template <class ValueOf>
  auto least(ValueOf&& value_of) const {
    return look_up(reduce<LeastName<std::invoke_result_t<ValueOf, std::size_t>>>(value_of));
  }

 private:
  int owner(VertexNumber name) const { return graph_.placement().owner(name); }
  auto& value_for(VertexNumber name, auto& owned, auto& remote) const {
    return graph_.owns(name) ? owned[graph_.local(name)] : remote[remote_.number_of(raw(name))];
  }

  const Graph& graph_;
  std::span<const VertexNumber> names_;
  SparseBitset remote_;
  Buffer<VertexNumber> remote_names_;  // in rising order, each once
};

}  // namespace graphbsp
