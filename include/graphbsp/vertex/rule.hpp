// An edge rule says once what crosses an edge; the engine derives push and pull from it.
//
//   struct Rule {
//     using Combine = Min<double>;            // how two messages to one vertex become one
//     double send(Vertex from) const;
//     double along(double, Weight) const;     // optional: what an edge makes of the message
//     bool wants(Vertex to, double) const;    // optional: false keeps the message from `receive`
//     bool receive(Vertex to, double);        // true wakes `to`
//   };
//
// All four run on many threads, and need no locks if they touch only the vertex that they are
// given: nothing else is called for a vertex while it receives. `wants` may be asked some messages
// ahead of `receive`.
#pragma once

#include <concepts>
#include <limits>
#include <type_traits>

#include "graphbsp/core/ids.hpp"

namespace graphbsp {

/// The ends of a type's order. Specialise it to use Min or Max on a record with `<`.
template <class T>
struct Extremes {
  using Limits = std::numeric_limits<T>;
  static_assert(Limits::is_specialized, "specialise graphbsp::Extremes for this type");
  static constexpr T kHighest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T kLowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
};

/// A combiner has a Value, its `identity()` and `combine(a, b)`. Unless it says that it is
/// kOrderFree, messages are combined in the order of their senders' internal numbers.
template <class T>
struct Min {
  using Value = T;
  static constexpr bool kOrderFree = true;
  static T identity() { return Extremes<T>::kHighest; }
  static T combine(const T& a, const T& b) { return b < a ? b : a; }
};

template <class T>
struct Max {
  using Value = T;
  static constexpr bool kOrderFree = true;
  static T identity() { return Extremes<T>::kLowest; }
  static T combine(const T& a, const T& b) { return a < b ? b : a; }
};

template <class T>
struct Sum {
  using Value = T;
  static constexpr bool kOrderFree = std::is_integral_v<T>;
  static T identity() { return T{}; }
  static T combine(const T& a, const T& b) { return a + b; }
};

/// For rules without `send`: the message is the sender's number, and the lowest wins. A pull then
/// needs one bit a ghost, and stops at a vertex's first active neighbour. Such a rule says which
/// vertices are still of interest by `wants(Vertex)`.
struct LowestSender {
  using Value = VertexNumber;
  static constexpr bool kOrderFree = true;
  static Value identity() { return kNoNumber; }
  static Value combine(Value a, Value b) { return b < a ? b : a; }
};

/// Lowers `value` to `offer`, and says whether that changed it.
template <class T>
bool lower(T& value, const T& offer) {
  if (!(offer < value)) return false;
  value = offer;
  return true;
}

template <class Rule>
using MessageOf = typename Rule::Combine::Value;

template <class Combine>
concept OrderFree = Combine::kOrderFree;

template <class Rule>
concept SendsOwnNumber = std::same_as<typename Rule::Combine, LowestSender>;

template <class Rule>
concept UsesWeights =
    requires(const Rule rule, MessageOf<Rule> message) { rule.along(message, Weight{}); };

/// With `std::uint32_t grade(message)`, a rule promises that a message changes nothing if one of a
/// lower grade was ever sent to the same vertex. Ranks then drop such messages at the sender.
template <class Rule>
concept GradesMessages =
    requires(const Rule rule, MessageOf<Rule> message) { rule.grade(message); };

template <class Rule>
concept EdgeRule =
    std::is_trivially_copyable_v<MessageOf<Rule>> && requires(Rule rule, MessageOf<Rule> message) {
      { rule.receive(Vertex{}, message) } -> std::same_as<bool>;
    } && (SendsOwnNumber<Rule> || requires(const Rule rule) {
      { rule.send(Vertex{}) } -> std::convertible_to<MessageOf<Rule>>;
    });

namespace detail {

template <class Rule>
MessageOf<Rule> along(const Rule& rule, const MessageOf<Rule>& message, Weight weight) {
  if constexpr (UsesWeights<Rule>) {
    return rule.along(message, weight);
  } else {
    return message;
  }
}

/// Whether the vertex wants any message at all.
template <class Rule>
bool wants(const Rule& rule, Vertex to) {
  if constexpr (requires { rule.wants(to); }) {
    return rule.wants(to);
  } else {
    return true;
  }
}

template <class Rule>
bool wants(const Rule& rule, Vertex to, const MessageOf<Rule>& message) {
  if constexpr (requires { rule.wants(to, message); }) {
    return rule.wants(to, message);
  } else {
    return wants(rule, to);
  }
}

}  // namespace detail
}  // namespace graphbsp
