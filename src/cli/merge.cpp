// graphbsp merge: the parts that --part made, as the result that one run would have given.
#include <algorithm>
#include <array>

#include "graphbsp/core/error.hpp"
#include "src/checkpoint/identity.hpp"
#include "src/cli/check.hpp"
#include "src/cli/commands.hpp"
#include "src/cli/program/console.hpp"
#include "src/cli/stored_result.hpp"
#include "src/core/checksum.hpp"
#include "src/io/result/output_place.hpp"
#include "src/io/result/result_sink.hpp"

namespace graphbsp {
namespace {

struct PartFile {
  std::string name;
  Part part;
  Identity identity;
  Attributes attributes;
  std::vector<hdf5::Dataset> datasets;  // but for names that vary in length
  bool ragged_names = false;
};

/// False for what describes the graph or the seed sets, which every part has in full.
bool holds_rows(const hdf5::Dataset& dataset) {
  constexpr std::array kInEveryPart{"names", "side", "set_names", "all_vertices"};
  return !std::ranges::contains(kInEveryPart, dataset.name);
}

PartFile open_part(const std::string& name) {
  if (std::filesystem::is_regular_file(name) && !hdf5::is_hdf5(name)) {
    throw bad_input("{} is not HDF5; text parts are joined with cat", name);
  }
  const StoredResult result(name);
  if (!result.has("source") && !result.has("walk")) {
    throw bad_input("{} is no part: a {} result has no rows to join", name, result.text("job"));
  }
  const auto count = [&](const char* attribute) {
    return std::max<std::uint64_t>(1, static_cast<std::uint64_t>(result.number(attribute)));
  };
  PartFile file{name, {count("part_index"), count("part_count")}, {}, result.facts(), {}};
  for (const std::string& entry : result.list<std::string>("part_identity")) {
    file.identity[entry.substr(0, entry.find('='))] = entry.substr(entry.find('=') + 1);
  }
  for (const std::string& dataset : result.dataset_names()) {
    const hdf5::Dataset found = result.describe(dataset);
    if (found.type == hdf5::Type::kText && found.text_width == 0) {
      file.ragged_names = true;
      continue;
    }
    file.datasets.push_back(found);
    if (found.offset == 0 && found.shape[0] > 0) {
      throw bad_input("{} was repacked: merge needs the parts as graphbsp wrote them", name);
    }
  }
  return file;
}

void drop_unless_in_all(std::span<PartFile> parts, std::string_view name) {
  const auto is_it = [&](const hdf5::Dataset& dataset) { return dataset.name == name; };
  const auto has_it = [&](const PartFile& file) {
    return std::ranges::any_of(file.datasets, is_it);
  };
  if (std::ranges::all_of(parts, has_it)) return;
  for (PartFile& file : parts) std::erase_if(file.datasets, is_it);
}

void check_belong_together(std::span<const PartFile> parts) {
  const PartFile& first = parts[0];
  const auto same_layout = [](const hdf5::Dataset& a, const hdf5::Dataset& b) {
    return a.name == b.name && a.type == b.type && a.row_bytes() == b.row_bytes();
  };
  for (const PartFile& file : parts) {
    if (file.part.count != first.part.count) {
      throw bad_input("{} is one of {} parts, and {} one of {}", first.name, first.part.count,
                      file.name, file.part.count);
    }
    if (const std::string other = difference(first.identity, file.identity, file.name);
        !other.empty()) {
      throw bad_input("the parts are of different runs: {} has {}", first.name, other);
    }
    if (!std::ranges::equal(file.datasets, first.datasets, same_layout)) {
      throw bad_input("{} and {} have different datasets", first.name, file.name);
    }
  }
  for (std::size_t i = 0; i < std::max(parts.size(), first.part.count); ++i) {
    if (i > 0 && i < parts.size() && parts[i].part.index == i) {
      throw bad_input("{} and {} are both part {}", parts[i - 1].name, parts[i].name, i);
    }
    if (i == parts.size() || parts[i].part.index != i + 1) {
      throw bad_input("part {} of {} is missing", i + 1, first.part.count);
    }
  }
}

template <class T, class Combine = std::plus<>>
void combine(Attributes& merged, std::span<const PartFile> parts, const std::string& name,
             Combine with = {}) {
  T all = 0;
  for (const PartFile& file : parts) {
    const auto found = file.attributes.find(name);  // parts of release 0.1.0 lack some
    if (found != file.attributes.end()) all = with(all, std::get<T>(found->second));
  }
  merged[name] = all;
}

Attributes merged_attributes(std::span<const PartFile> parts, const std::string& output) {
  Attributes merged = parts[0].attributes;
  std::erase_if(merged, [](const auto& entry) {
    return entry.first.starts_with("part_") || entry.first.starts_with("step_") ||
           entry.first.starts_with("rank_") || entry.first.starts_with(checksum_attribute(""));
  });
  for (const char* phase : {"load", "prepare", "compute", "write"}) {
    combine<double>(merged, parts, std::string("seconds_") + phase);
  }
  for (const char* name : {"supersteps", "resumed"}) combine<std::int64_t>(merged, parts, name);
  for (const char* name : {"peak_bytes_max", "peak_bytes_sum", "scratch_bytes_max"})
    combine<std::int64_t>(merged, parts, name, std::ranges::max);
  Arguments arguments{"--output", output};
  for (const PartFile& file : parts) arguments.push_back(file.name);
  merged["part_command"] = merged["command"];
  merged["command"] = as_typed("graphbsp merge", arguments);
  merged["parts"] = static_cast<std::int64_t>(parts.size());
  merged["output"] = output;
  return merged;
}

/// Copies a part's dataset to `into`, from byte `at` of it on. Returns its checksum there.
std::uint64_t copy(const PartFile& part, const hdf5::Dataset& from, OutputFile& output,
                   const hdf5::Dataset& into, std::uint64_t at) {
  std::uint64_t in_part = 0;
  std::uint64_t in_result = 0;
  File(part.name, File::Mode::kRead)
      .read_slices(from.offset, from.offset + from.bytes(),
                   [&](std::uint64_t offset, std::span<const std::byte> slice) {
                     const std::uint64_t done = offset - from.offset;
                     in_part += checksum_at(done, slice);
                     in_result += checksum_at(at + done, slice);
                     output.write(into.offset + at + done, slice);
                   });
  require_checksum(part.name, part.attributes, from.name, in_part);
  return in_result;
}

/// Returns their checksum.
std::uint64_t copy_ragged_names(const PartFile& from, const std::filesystem::path& to) {
  const hdf5::Reader part(from.name);
  const std::uint64_t checksum = checksum_of(part, "names");
  require_checksum(from.name, from.attributes, "names", checksum);
  const std::uint64_t count = part.describe("names").shape[0];
  for (std::uint64_t first = 0; first < count; first += hdf5::kTextsPerCall) {
    const auto names = part.read<std::string>("names", first, hdf5::kTextsPerCall);
    std::vector<const char*> texts(names.size());
    std::ranges::transform(names, texts.begin(), &std::string::c_str);
    hdf5::add_texts(to, "names", count, first, texts);
  }
  return checksum;
}

/// Returns the checksums of the datasets.
Attributes join(std::span<const PartFile> parts, OutputFile& output) {
  Communicator& comm = output.comm();
  std::vector<hdf5::Dataset> datasets = parts[0].datasets;
  for (std::size_t d = 0; d < datasets.size(); ++d) {
    if (!holds_rows(datasets[d])) continue;
    for (const PartFile& file : parts.subspan(1)) datasets[d].shape[0] += file.datasets[d].shape[0];
  }
  lay_out_together(comm, output.working_path(), datasets);
  Attributes checksums;
  for (std::size_t d = 0; d < datasets.size(); ++d) {
    std::uint64_t at = 0;
    std::uint64_t checksum = 0;
    for (std::size_t i = 0; i < (holds_rows(datasets[d]) ? parts.size() : 1); ++i) {
      if (static_cast<int>(i % comm.size()) == comm.rank()) {
        checksum += copy(parts[i], parts[i].datasets[d], output, datasets[d], at);
      }
      at += parts[i].datasets[d].bytes();
    }
    checksums[checksum_attribute(datasets[d].name)] = comm.sum(checksum);
  }
  return checksums;
}

class Merge : public Tool {
 public:
  JobInfo info() const override {
    return {"merge", "Join the results of --part I/N", "ppr.*-of-8.h5 --output ppr.h5"};
  }

  void declare(Options& options) override {
    options.add("PART", names_, "Every part, in any order");
    options.add("--output,-o", output_, "The whole result, in HDF5").shown_as("FILE");
    options.add("--quiet,-q", quiet_, "Print only errors");
  }

  int main(const Options& /*options*/, const std::function<void()>& parse) override {
    return parallel_main([&](Communicator& comm) {
      parse();
      if (names_.empty()) throw bad_input("merge needs the parts to join; see --help");
      if (format_for(output_) != ResultFormat::kHdf5) {
        throw bad_input("merge needs an --output that ends in .h5");
      }
      protect_inputs(output_, names_);
      std::vector<PartFile> parts(names_.size());
      std::ranges::transform(names_, parts.begin(), open_part);
      std::ranges::stable_sort(parts, {}, [](const PartFile& file) { return file.part.index; });
      drop_unless_in_all(parts, "precision");     // which release 0.1.0 did not write
      drop_unless_in_all(parts, "all_vertices");  // which only Python's `save` writes
      check_belong_together(parts);

      OutputFile::check(comm, {output_});
      OutputFile output(comm, {output_});
      Attributes checksums = join(parts, output);
      output.commit([&] {
        if (parts[0].ragged_names) {
          checksums[checksum_attribute("names")] =
              copy_ragged_names(parts[0], output.working_path());
        }
        Attributes attributes = merged_attributes(parts, output_);
        if (std::ranges::all_of(parts, has_checksums, &PartFile::attributes))
          attributes.merge(checksums);
        hdf5::add_attributes(output.working_path(), attributes);
      });
      if (quiet_ || !comm.is_root()) return;
      Console().note(fmt::format("wrote {} from {} parts", output_, parts.size()));
    });
  }

 private:
  std::vector<std::string> names_;
  std::string output_;
  bool quiet_ = false;
};

}  // namespace

std::unique_ptr<Tool> make_merge() { return std::make_unique<Merge>(); }

}  // namespace graphbsp
