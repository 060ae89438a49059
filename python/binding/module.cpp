// graphbsp._native: KeptGraph and the table of options, for the package's own use. It knows no job
// by name. python/graphbsp/_native.pyi describes it.
#include "graphbsp/core/error.hpp"
#include "graphbsp/jobs/registry.hpp"
#include "python/binding/call.hpp"
#include "src/library/settings.hpp"

namespace graphbsp::python {
namespace {

/// Made into a dict only when it is looked at, as that would be much of a small query's time.
struct HeldAttributes {
  Attributes attributes;

  py::dict to_dict() const {
    py::dict values;
    for (const auto& [name, value] : attributes) values[py::str(name)] = to_python(value);
    return values;
  }
};

py::dict describe_job(Job& job) {
  const JobInfo info = job.info();
  return py::dict(py::arg("name") = info.name, py::arg("summary") = info.summary,
                  py::arg("makes_result") = info.shape != ResultShape::kOwnFile,
                  py::arg("options") = describe_options(Request(job).options));
}

py::list describe_jobs() {
  py::list jobs;
  for (const std::unique_ptr<Job>& job : all_jobs()) jobs.append(describe_job(*job));
  return jobs;
}

MPI_Comm ranks_of(const std::optional<MPI_Fint>& handle) {
  if (!handle) return MPI_COMM_NULL;
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) {
    throw bad_input("comm: MPI is not running, or mpi4py was built on another MPI than graphbsp");
  }
  return MPI_Comm_f2c(*handle);
}

std::unique_ptr<KeptGraph> load(const py::list& given, const std::optional<MPI_Fint>& comm,
                                const py::object& display) {
  const Settings settings = settings_from(given);
  MPI_Comm ranks = ranks_of(comm);
  std::unique_ptr<KeptGraph> graph;
  Call call(display);
  call.run([&] { graph = std::make_unique<KeptGraph>(settings, ranks, &call); });
  return graph;
}

py::tuple run(KeptGraph& graph, const std::string& job, const py::list& given,
              const py::dict& more_attributes, const py::object& display) {
  const Settings settings = settings_from(given);
  const Attributes attributes = attributes_from(more_attributes);
  MemoryResult result;
  Call call(display);
  call.run([&] { result = graph.run(*make_job(job), settings, &call, attributes); });
  py::object set_names = py::none();
  if (result.set_names) {
    set_names = py::bytes(result.set_names->text().data(), result.set_names->text().size());
  }
  return py::make_tuple(datasets_of(result), HeldAttributes{std::move(result.attributes)},
                        set_names);
}

py::dict describe_graph(KeptGraph& graph, const py::object& display) {
  GraphFacts facts;
  const auto ids = std::make_shared<Buffer<VertexId>>();
  Call(display).run([&] {
    facts = graph.facts();
    *ids = graph.ids();
  });
  py::dict about(py::arg("vertices") = facts.vertices, py::arg("edges") = facts.edges,
                 py::arg("summary") = to_python(Attribute(graph.input().summary)));
  if (!ids->empty()) {
    about["ids"] = array_of(py::dtype::of<std::int64_t>(), {ids->size()}, ids->data(), ids);
  }
  if (const std::shared_ptr<const Dictionary> dictionary = graph.dictionary()) {
    const std::span<const char> text = dictionary->names.text();
    about["names"] = py::bytes(text.data(), text.size());
    if (dictionary->first_of_side_1) about["first_of_side_1"] = raw(*dictionary->first_of_side_1);
  }
  return about;
}

NameList names_in(std::string_view text) { return NameList(Buffer<char>(std::span(text))); }

void save(const std::string& path, const py::dict& datasets, const py::dict& attributes,
          const std::optional<std::string_view>& set_names,
          const std::optional<std::string_view>& names,
          const std::optional<std::int64_t>& first_of_side_1, const py::object& display) {
  MemoryResult result{datasets_from(datasets), attributes_from(attributes), {}, {}};
  if (set_names) result.set_names = names_in(*set_names);
  if (names) {
    const auto dictionary = std::make_shared<Dictionary>(Dictionary{names_in(*names), {}});
    if (first_of_side_1) dictionary->first_of_side_1 = VertexId{*first_of_side_1};
    result.dictionary = dictionary;
  }
  Call(display).run([&] { result.save(path); });
}

void raise_in_python(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    PyObject* kind =
        error.status() == ExitStatus::kBadInput ? PyExc_ValueError : PyExc_RuntimeError;
    if (error.status() == ExitStatus::kStopped) kind = PyExc_KeyboardInterrupt;
    PyErr_SetObject(kind, to_python(std::string(error.what())).ptr());
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  py::register_local_exception_translator(raise_in_python);
  py::class_<HeldAttributes>(module, "Attributes").def("to_dict", &HeldAttributes::to_dict);
  py::class_<KeptGraph>(module, "KeptGraph")
      .def(py::init(&load))
      .def("run", &run)
      .def("describe", &describe_graph);
  module.def("describe_jobs", &describe_jobs);
  module.def("describe_loading", [] {
    LaterJobs job;
    return describe_job(job);
  });
  module.def("columns_to_read", [](const py::list& table, const py::list& settings) {
    return columns_to_read(table_from(table), settings_from(settings));
  });
  module.def("columns_of_seed_sets",
             [](const py::list& table) { return columns_of_seed_sets(table_from(table)); });
  module.def("save", &save);
  module.def("end_other_calls", &Call::end_all_others);
}

}  // namespace graphbsp::python
