#include "src/checkpoint/manifest.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "src/core/checksum.hpp"

namespace graphbsp {
namespace {

std::string sealed(const std::string& body) {
  return fmt::format("{}checksum {}\n", body, checksum_at(0, std::as_bytes(std::span(body))));
}

}  // namespace

std::string Manifest::text() const {
  std::ostringstream out;
  out << fmt::format("graphbsp-checkpoint {}\ngeneration {}\nloop {}\nsupersteps {}\nstate {}\n",
                     version, generation, loop, supersteps, state_checksum);
  if (!first_defaults) out << "defaults 2\n";
  for (const std::uint64_t bytes : sections) out << fmt::format("section {}\n", bytes);
  for (const auto& [key, value] : identity) {
    out << "of " << std::quoted(key) << ' ' << std::quoted(value) << '\n';
  }
  return sealed(out.str());
}

std::optional<Manifest> Manifest::parse(const std::string& text) {
  const std::string body = text.substr(0, text.rfind("checksum "));
  if (text != sealed(body)) return std::nullopt;
  Manifest manifest;
  manifest.first_defaults = true;
  std::istringstream in(body);
  for (std::string word; manifest.version == kVersion && in >> word;) {
    if (word == "graphbsp-checkpoint") in >> manifest.version;
    if (word == "defaults") manifest.first_defaults = false;
    if (word == "generation") in >> manifest.generation;
    if (word == "loop") in >> manifest.loop;
    if (word == "supersteps") in >> manifest.supersteps;
    if (word == "state") in >> manifest.state_checksum;
    if (word == "section") in >> manifest.sections.emplace_back();
    if (std::string key; word == "of" && in >> std::quoted(key)) {
      in >> std::quoted(manifest.identity[key]);
    }
  }
  return manifest;
}

}  // namespace graphbsp
