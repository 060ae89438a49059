#include "src/ppr/tally/tally.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace graphbsp::ppr {

void Tally::reset(std::size_t most_vertices) {
  constexpr std::size_t kWorthMerging = 1024;
  most_visits_ =
      std::min<std::size_t>(most_vertices + most_vertices / 2 + kWorthMerging, UINT32_MAX);
  vertices_.clear();
  sums_.clear();
}

std::size_t Tally::make_room(std::size_t wanted) {
  if (vertices_.size() == most_visits_) {
    std::size_t count = 0;
    for (const std::uint32_t place : merge()) {
      vertices_[count] = vertices_[place];
      sums_[count++] = sums_[place];
    }
    vertices_.resize(count);
    sums_.resize(count);
  }
  return std::min(wanted, most_visits_ - vertices_.size());
}

void Tally::add(std::span<const Visit> visits) {
  while (!visits.empty()) {
    const std::size_t count = make_room(visits.size());
    VertexNumber* const vertices = vertices_.extend(count);
    VisitSum* const sums = sums_.extend(count);
    for (std::size_t i = 0; i < count; ++i) {
      vertices[i] = visits[i].vertex;
      sums[i] = VisitSum::of(visits[i]);
    }
    visits = visits.subspan(count);
  }
}

void Tally::add(std::span<const VertexNumber> vertices, VisitSum each) {
  while (!vertices.empty()) {
    const std::size_t count = make_room(vertices.size());
    vertices_.append(vertices.first(count));
    std::fill_n(sums_.extend(count), count, each);
    vertices = vertices.subspan(count);
  }
}

void Tally::add(const AttemptVisits& visits) {
  add(visits.of_groups);
  add(visits.deviating_up, {visits.single_mass, visits.single_mass});
  add(visits.deviating_down, {visits.single_mass, -visits.single_mass});
}

void Tally::find_representatives() {
  const VertexNumber* const vertices = vertices_.data();
  std::uint32_t* const representatives = representatives_.data();
  std::uint32_t* const unsettled = places_.data();
  std::uint32_t multiplier = 0x9E3779B1;  // 2^32 over the golden ratio
  const auto one_round = [&](std::size_t count, auto place_at) {
    const int bits = std::clamp(static_cast<int>(std::bit_width(2 * count)), 1, 32);
    cells_.clear();
    cells_.resize(std::size_t{1} << bits);
    const auto cell_of = [cells = cells_.data(), multiplier, bits](VertexNumber vertex) -> auto& {
      return cells[raw(vertex) * multiplier >> (32 - bits)];
    };
    for (std::size_t i = 0; i < count; ++i) cell_of(vertices[place_at(i)]) = place_at(i);
    std::size_t left = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t place = place_at(i);
      const VertexNumber vertex = vertices[place];
      const std::uint32_t found = cell_of(vertex);
      representatives[place] = found;
      unsettled[left] = place;
      left += vertices[found] != vertex;
    }
    multiplier = multiplier * 0x2C1B3C6D + 2;  // any other odd number
    return left;
  };
  std::size_t left =
      one_round(vertices_.size(), [](std::size_t i) { return static_cast<std::uint32_t>(i); });
  while (left > 0) left = one_round(left, [=](std::size_t i) { return unsettled[i]; });
}

std::span<const std::uint32_t> Tally::merge() {
  const std::size_t count = vertices_.size();
  for (Buffer<std::uint32_t>* buffer : {&representatives_, &places_}) {
    buffer->clear();
    buffer->resize(count);
  }
  find_representatives();

  // Representatives are listed from the front, and all others from the back.
  const std::uint32_t* const representatives = representatives_.data();
  std::uint32_t* const places = places_.data();
  std::size_t distinct = 0;
  for (std::size_t place = 0; place < count; ++place) {
    places[distinct] = places[count - 1 - (place - distinct)] = place;
    distinct += representatives[place] == place;
  }
  VisitSum* const sums = sums_.data();
  for (std::size_t i = distinct; i < count; ++i)
    sums[representatives[places[i]]] += sums[places[i]];
  return places_.span().first(distinct);
}

VisitSum Tally::append_to(Buffer<Visit>& visits) {
  const std::span<const std::uint32_t> places = merge();
  const VertexNumber* const vertices = vertices_.data();
  const VisitSum* const sums = sums_.data();
  Visit* out = visits.extend(places.size());
  VisitSum total;
  for (const std::uint32_t place : places) {
    *out++ = sums[place].at(vertices[place]);
    total += sums[place];
  }
  return total;
}

}  // namespace graphbsp::ppr
