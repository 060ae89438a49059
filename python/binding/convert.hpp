// Between Python's objects and the library's. All of it needs the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "graphbsp/library/kept_graph.hpp"

namespace graphbsp::python {

namespace py = pybind11;

/// Messages and attributes quote users' files, which may not be UTF-8.
py::str to_python(const std::string& text);
py::object to_python(const Attribute& attribute);
Attributes attributes_from(const py::dict& values);

/// From a list of (heading, array, names or None). The table refers to the arrays.
MemoryTable table_from(const py::handle& columns);
/// From a list of (option, list of values or None, table or None).
Settings settings_from(const py::list& settings);

/// An array that shares the bytes.
py::array array_of(const py::dtype& type, const std::vector<std::uint64_t>& shape, const void* data,
                   std::shared_ptr<const void> owner);
py::dict datasets_of(const MemoryResult& result);
/// They refer to the arrays, which must be contiguous.
std::vector<MemoryDataset> datasets_from(const py::dict& arrays);

/// The rows of the table of options, as dicts.
py::list describe_options(const Options& options);

}  // namespace graphbsp::python
