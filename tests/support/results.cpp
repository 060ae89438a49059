#include "tests/support/results.hpp"

#include "tests/support/program.hpp"

namespace graphbsp::testing {

std::map<std::string, std::size_t> Result::bits() const {
  const std::string file = read_file(name());
  std::map<std::string, std::size_t> hashes;
  for (const std::string& dataset : dataset_names()) {
    const hdf5::Dataset found = describe(dataset);
    hashes[dataset] = std::hash<std::string>()(file.substr(found.offset, found.bytes()));
  }
  return hashes;
}

}  // namespace graphbsp::testing
