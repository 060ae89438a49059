#include "src/checkpoint/state_file.hpp"

#include "graphbsp/core/error.hpp"
#include "src/core/checksum.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kSliceBytes = kMiB;

struct Extent {
  std::uint64_t offset;
  std::uint64_t bytes;
};
constexpr std::size_t kSliceVertices = kSliceBytes / sizeof(Extent);

void call_all(const std::vector<std::function<void()>>& hooks) {
  for (const auto& hook : hooks) hook();
}

std::span<std::byte> local_bytes(const Graph& graph, const State::Array& array) {
  return {array.data(), graph.local_count() * array.element_bytes};
}

struct Writer {
  void put(std::uint64_t offset, std::span<const std::byte> bytes) {
    file.write(offset, bytes);
    checksum += checksum_at(offset, bytes);
  }

  /// In rounds, so that no rank holds more than a slice. Returns the section's end.
  std::uint64_t put_variable(std::uint64_t begin, const State::Variable& variable) {
    Communicator& comm = graph.comm();
    std::uint64_t end = begin + graph.facts().vertices * sizeof(Extent);
    for (std::uint32_t slot = 0; comm.any(slot < graph.local_count());) {
      const std::uint64_t first_number = graph.first_number() + slot;
      Buffer<char> bytes;
      Buffer<Extent> extents;
      while (slot < graph.local_count() && bytes.size() < kSliceBytes &&
             extents.size() < kSliceVertices) {
        const std::string saved = variable.save(Vertex{slot++});
        extents.push_back({bytes.size(), saved.size()});
        bytes.append(saved);
      }
      const std::uint64_t offset = comm.allot(bytes.size(), end);
      for (Extent& extent : extents) extent.offset += offset;
      put(begin + first_number * sizeof(Extent), std::as_bytes(extents.span()));
      put(offset, std::as_bytes(bytes.span()));
      file.flush();
    }
    return end;
  }

  const Graph& graph;
  SharedFile& file;
  std::uint64_t checksum = 0;
};

void read_variable(const Graph& graph, const State::Variable& variable, const File& file,
                   Extent section) {
  Buffer<Extent> extents;
  Buffer<char> window;
  std::uint64_t window_at = 0;
  for (std::uint32_t slot = 0; slot < graph.local_count();) {
    extents.resize(std::min<std::size_t>(kSliceVertices, graph.local_count() - slot));
    file.read(section.offset + (graph.first_number() + slot) * sizeof(Extent),
              std::as_writable_bytes(extents.span()));
    for (const auto [offset, bytes] : extents) {
      if (offset < window_at || offset + bytes > window_at + window.size()) {
        window_at = offset;
        window.resize(std::min(bytes + kSliceBytes, section.offset + section.bytes - offset));
        file.read(offset, std::as_writable_bytes(window.span()));
      }
      const auto saved = window.span().subspan(offset - window_at, bytes);
      variable.load(Vertex{slot++}, {saved.begin(), saved.end()});
    }
  }
}

bool same_shape(const Graph& graph, const State& state, std::span<const std::uint64_t> sections) {
  return sections.size() == state.arrays.size() + state.variables.size() + state.values.size() &&
         std::equal(state.arrays.begin(), state.arrays.end(), sections.begin(),
                    [&](const State::Array& array, std::uint64_t bytes) {
                      return array.element_bytes * graph.facts().vertices == bytes;
                    });
}

}  // namespace

void write_state(const Graph& graph, const State& state, SharedFile& file, Manifest& manifest) {
  Communicator& comm = graph.comm().all_teams();
  call_all(state.before_save);
  Writer writer{graph, file};
  std::uint64_t offset = 0;
  const auto end_section = [&](std::uint64_t bytes) {
    manifest.sections.push_back(bytes);
    offset += bytes;
  };
  for (const State::Array& array : state.arrays) {
    writer.put(offset + graph.first_number() * array.element_bytes, local_bytes(graph, array));
    end_section(graph.facts().vertices * array.element_bytes);
  }
  for (const State::Variable& variable : state.variables) {
    end_section(writer.put_variable(offset, variable) - offset);
  }
  for (const State::Value& value : state.values) {
    const std::string bytes = comm.is_root() ? value.save() : "";
    writer.put(offset, std::as_bytes(std::span(bytes)));
    end_section(comm.sum(bytes.size()));
  }
  file.sync();
  manifest.state_checksum = comm.sum(writer.checksum);
  call_all(state.after_save);
}

void read_state(const Graph& graph, const State& state, const File& file,
                const Manifest& manifest) {
  if (!same_shape(graph, state, manifest.sections)) {
    throw bad_input("{} holds the state of another program: remove it to start afresh",
                    file.name());
  }
  call_all(state.before_restore);
  Extent section{0, 0};
  auto sizes = manifest.sections.begin();
  const auto next_section = [&] { return section = {section.offset + section.bytes, *sizes++}; };
  for (const State::Array& array : state.arrays) {
    file.read(next_section().offset + graph.first_number() * array.element_bytes,
              local_bytes(graph, array));
  }
  for (const State::Variable& variable : state.variables) {
    read_variable(graph, variable, file, next_section());
  }
  for (const State::Value& value : state.values) {
    std::string bytes(next_section().bytes, '\0');
    file.read(section.offset, std::as_writable_bytes(std::span(bytes)));
    value.load(std::move(bytes));
  }
  call_all(state.after_restore);
}

}  // namespace graphbsp
