// Any type that Boost.Serialization knows, as bytes and back. The bytes are no durable format.
#pragma once

// Boost 1.74's headers for containers need these two first.
#include <boost/serialization/library_version_type.hpp>
#include <boost/serialization/version.hpp>

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/utility.hpp>
#include <boost/serialization/vector.hpp>
#include <sstream>
#include <string>

namespace graphbsp {

inline constexpr unsigned kBareArchive = boost::archive::no_header | boost::archive::no_codecvt;

template <class T>
std::string to_bytes(const T& value) {
  std::stringbuf bytes;
  boost::archive::binary_oarchive(bytes, kBareArchive) << value;
  return std::move(bytes).str();
}

template <class T>
void from_bytes(std::string bytes, T& value) {
  std::stringbuf source(std::move(bytes));
  boost::archive::binary_iarchive(source, kBareArchive) >> value;
}

}  // namespace graphbsp
