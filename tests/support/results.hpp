// Reads a result as any HDF5 client would.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "src/io/hdf5.hpp"

namespace graphbsp::testing {

/// Datasets come flat, row after row.
class Result : public hdf5::Reader {
 public:
  using Reader::Reader;

  std::vector<std::int64_t> integers(const std::string& dataset) const {
    return read<std::int64_t>(dataset);
  }
  std::vector<double> reals(const std::string& dataset) const { return read<double>(dataset); }
  std::vector<std::string> texts(const std::string& dataset) const {
    return read<std::string>(dataset);
  }
  std::vector<std::uint64_t> shape(const std::string& dataset) const {
    return describe(dataset).shape;
  }

  std::string text(const std::string& attribute) const {
    return to_text(attributes().at(attribute));
  }
  double number(const std::string& attribute) const { return std::stod(text(attribute)); }

  /// A hash of every dataset's bytes, to compare two runs bit for bit.
  std::map<std::string, std::size_t> bits() const;
};

}  // namespace graphbsp::testing
