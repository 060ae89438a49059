#include "python/binding/convert.hpp"

#include <algorithm>
#include <array>

#include "graphbsp/core/error.hpp"

namespace graphbsp::python {
namespace {

/// By MemoryDataset::Type.
std::array<py::dtype, 3> dataset_types() {
  return {py::dtype::of<std::int64_t>(), py::dtype::of<float>(), py::dtype::of<double>()};
}

Attribute attribute_from(const py::handle& value) {
  if (py::isinstance<py::str>(value)) return value.cast<std::string>();
  if (py::isinstance<py::float_>(value)) return value.cast<double>();
  if (py::isinstance<py::int_>(value)) {
    if (value > py::int_(INT64_MAX)) return value.cast<std::uint64_t>();
    return value.cast<std::int64_t>();
  }
  if (py::isinstance<py::array_t<double>>(value)) return value.cast<std::vector<double>>();
  return value.cast<std::vector<std::string>>();
}

}  // namespace

py::str to_python(const std::string& text) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

py::object to_python(const Attribute& attribute) {
  const auto convert = []<class T>(const T& value) -> py::object {
    if constexpr (std::is_arithmetic_v<T>) {
      return py::cast(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return to_python(value);
    } else if constexpr (std::is_same_v<T, std::vector<double>>) {
      return py::array_t<double>(std::ssize(value), value.data());
    } else {
      py::list texts;
      for (const std::string& text : value) texts.append(to_python(text));
      return texts;
    }
  };
  return std::visit(convert, attribute);
}

Attributes attributes_from(const py::dict& values) {
  Attributes attributes;
  for (const auto& [name, value] : values)
    attributes[name.cast<std::string>()] = attribute_from(value);
  return attributes;
}

MemoryTable table_from(const py::handle& columns) {
  using Column = std::tuple<std::string, py::array, std::optional<std::vector<std::string>>>;
  MemoryTable table;
  for (const py::handle column : columns) {
    auto [heading, numbers, names] = column.cast<Column>();
    table.columns.push_back({std::move(heading), numbers.dtype().kind(),
                             static_cast<std::uint32_t>(numbers.itemsize()),
                             static_cast<const std::byte*>(numbers.data()), numbers.strides(0),
                             static_cast<std::size_t>(numbers.shape(0)), std::move(names)});
  }
  return table;
}

Settings settings_from(const py::list& settings) {
  Settings all;
  for (const py::handle setting : settings) {
    const auto [name, values, table] =
        setting.cast<std::tuple<std::string, py::object, py::object>>();
    if (!table.is_none()) {
      all.emplace_back(name, table_from(table));
      continue;
    }
    for (const std::string& value :
         all.emplace_back(name, values.cast<std::vector<std::string>>()).values) {
      if (value.contains('\0')) throw bad_input("{} holds a NUL character", name);
    }
  }
  return all;
}

py::array array_of(const py::dtype& type, const std::vector<std::uint64_t>& shape, const void* data,
                   std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  const py::capsule base(new Owner(std::move(owner)),
                         [](void* held) { delete static_cast<Owner*>(held); });
  return {type, shape, data, base};
}

py::dict datasets_of(const MemoryResult& result) {
  const std::array types = dataset_types();
  py::dict arrays;
  for (const MemoryDataset& dataset : result.datasets) {
    arrays[py::str(dataset.name)] =
        array_of(types[raw(dataset.type)], dataset.shape, dataset.bytes.data(), dataset.owner);
  }
  return arrays;
}

std::vector<MemoryDataset> datasets_from(const py::dict& arrays) {
  const std::array types = dataset_types();
  std::vector<MemoryDataset> datasets;
  for (const auto& [key, value] : arrays) {
    const auto name = key.cast<std::string>();
    const auto array = value.cast<py::array>();
    const std::size_t type =
        std::ranges::find_if(types,
                             [&](const py::dtype& own) { return own.equal(array.dtype()); }) -
        types.begin();
    if (type == types.size() || array.ndim() == 0 || (array.flags() & py::array::c_style) == 0) {
      throw bad_input("the dataset {} is no contiguous array of int64, float32 or float64", name);
    }
    auto* const bytes = static_cast<std::byte*>(const_cast<void*>(array.data()));
    datasets.push_back({name,
                        static_cast<MemoryDataset::Type>(type),
                        {array.shape(), array.shape() + array.ndim()},
                        {bytes, static_cast<std::size_t>(array.nbytes())}});
  }
  return datasets;
}

py::list describe_options(const Options& options) {
  using py::arg;
  constexpr std::array kArities{"flag", "one", "many"};
  constexpr std::array kInputs{"", "vertices", "seed sets", "pairs", "matrix", "graph"};
  constexpr std::array kScopes{"job", "graph", "both", "command line"};
  py::list rows;
  for (const Option& option : options.rows()) {
    const std::optional<Attribute> value = option.get();
    rows.append(py::dict(arg("name") = option.name, arg("help") = option.help,
                         arg("placeholder") = option.placeholder, arg("choices") = option.choices,
                         arg("arity") = kArities[raw(option.arity)],
                         arg("holds") = kInputs[raw(option.input)],
                         arg("scope") = kScopes[raw(option.scope)],
                         arg("default") = value ? to_python(*value) : py::none()));
  }
  return rows;
}

}  // namespace graphbsp::python
