#include "src/cli/check.hpp"

#include <algorithm>

#include "graphbsp/core/error.hpp"
#include "src/cli/table.hpp"
#include "src/core/checksum.hpp"
#include "src/io/prepared/layout.hpp"
#include "src/io/result/result_sink.hpp"

namespace graphbsp {

bool has_checksums(const Attributes& attributes) {
  return std::ranges::any_of(attributes, [](const auto& attribute) {
    return attribute.first.starts_with(checksum_attribute(""));
  });
}

// Through HDF5, so that a copy that h5repack has compressed can be checked too.
std::uint64_t checksum_of(const hdf5::Reader& file, const std::string& dataset) {
  const hdf5::Dataset found = file.describe(dataset);
  const std::uint64_t rows =
      found.row_bytes() == 0 ? hdf5::kTextsPerCall : 4 * kMiB / found.row_bytes() + 1;
  std::uint64_t offset = 0;
  std::uint64_t checksum = 0;
  for (std::uint64_t first = 0; first < found.shape[0]; first += rows) {
    const std::string bytes = file.read_bytes(dataset, first, rows);
    checksum += checksum_at(offset, std::as_bytes(std::span(bytes)));
    offset += bytes.size();
  }
  return checksum;
}

void require_checksum(const std::string& file, const Attributes& attributes,
                      const std::string& dataset, std::uint64_t found) {
  const auto stored = attributes.find(checksum_attribute(dataset));
  if (stored == attributes.end() || stored->second == Attribute(found)) return;
  throw bad_input("{} is damaged: /{} does not match its checksum; compute it again", file,
                  dataset);
}

std::string check_whole(const StoredResult& result) {
  if (result.text("job") == "partition") {
    prepared::verify(result.name());
    return "\nevery dataset matches its checksum\n";
  }
  if (!has_checksums(result.facts())) {
    throw bad_input("{} has no checksums, so it cannot be checked: graphbsp 0.1 wrote none",
                    result.name());
  }
  const std::string prefix = checksum_attribute("");
  std::string text = "\n";
  for (const auto& [name, value] : result.facts()) {
    if (!name.starts_with(prefix) || !std::holds_alternative<std::uint64_t>(value)) continue;
    const std::string dataset = name.substr(prefix.size());
    require_checksum(result.name(), result.facts(), dataset, checksum_of(result, dataset));
    text += fmt::format("/{} matches its checksum\n", printable(dataset));
  }
  return text;
}

}  // namespace graphbsp
