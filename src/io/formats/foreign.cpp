#include "src/io/formats/foreign.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "src/io/formats/npy_header.hpp"
#include "src/io/text/values.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kHeadBytes = 4 * kKiB;

std::string_view without_space(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
}

std::string_view container_in(std::string_view head) {
  constexpr std::size_t kTarMark = 257;
  if (head.starts_with("PK\3\4")) {
    return head.substr(0, 128).contains(".npy")
               ? "an .npz archive of NumPy or SciPy: write a sparse matrix with scipy.io.mmwrite, "
                 "or an array of edges with numpy.save"
               : "a zip archive or a workbook: unpack it, or save the table as CSV";
  }
  if (is_npy(head)) {
    return "a NumPy array: as a graph, give it without --format, as an uncompressed file";
  }
  if (is_parquet(head)) {
    return "a Parquet file: as a graph, give it without --format, as an uncompressed file";
  }
  if (head.starts_with("\xD0\xCF\x11\xE0")) return "a workbook: save the table as CSV";
  if (head.starts_with("\x89HDF")) {
    return "an HDF5 file: a prepared graph is given alone, as an uncompressed file";
  }
  if (head.size() > kTarMark && head.substr(kTarMark).starts_with("ustar") && head[99] == '\0') {
    return "a tar archive: unpack it first";
  }
  if (head.starts_with("version https://git-lfs")) {
    return "a Git LFS pointer, not the data: fetch that with `git lfs pull`";
  }
  return "";
}

/// The text from its first statement on, below comments and GML's and Pajek's preambles.
std::string_view first_statement(std::string_view head) {
  for (head = without_space(head); !head.empty(); head = without_space(head)) {
    const bool preamble = is_comment(head) || head.starts_with("Creator ") ||
                          head.starts_with("Version ") || boost::istarts_with(head, "*network");
    if (!preamble) break;
    take_line(head);
  }
  return head;
}

/// The format's name and NetworkX's reader for it.
std::pair<std::string_view, std::string_view> markup_in(std::string_view text) {
  if (text.starts_with('<')) {
    if (text.contains("<graphml")) return {"GraphML, a kind of XML", "nx.read_graphml(path)"};
    if (text.contains("<gexf")) return {"GEXF, a kind of XML", "nx.read_gexf(path)"};
    if (text.starts_with("<?xml")) return {"XML", "the reader for its kind"};
  }
  if (text.starts_with("graph") && without_space(text.substr(5)).starts_with('[')) {
    return {"GML", "nx.read_gml(path)"};
  }
  if (boost::istarts_with(text, "*vertices")) return {"a Pajek file", "nx.read_pajek(path)"};
  if (!text.starts_with('{') && !text.starts_with('[')) return {};
  const std::string_view inner = without_space(text.substr(1));
  if (inner.starts_with('"') ||
      (text[0] == '[' &&
       (inner.starts_with('{') ||
        (inner.starts_with('[') && inner.substr(0, inner.find(']')).contains(","))))) {
    return {"JSON", "nx.node_link_graph(json.load(file))"};
  }
  return {};
}

}  // namespace

// PAR1 is also a gene, so the first byte of Parquet's first structure counts too.
bool is_parquet(std::string_view head) { return head.starts_with("PAR1\x15"); }

void refuse_containers(ByteStream& stream) {
  const std::string_view container = container_in(stream.peek(kHeadBytes));
  if (!container.empty()) throw bad_input("{} is {}", stream.name(), container);
}

void require_text(ByteStream& stream) {
  refuse_containers(stream);
  const std::string_view head = stream.peek(kHeadBytes);
  if (const auto [format, reader] = markup_in(first_statement(head)); !format.empty()) {
    throw bad_input(
        "{} is {}, which graphbsp does not read. Load it with {}, and save the edges with "
        "nx.to_pandas_edgelist(graph).to_csv('edges.csv')",
        stream.name(), format, reader);
  }
  if (boost::istarts_with(without_space(head), "<!doctype html")) {
    throw bad_input("{} is a web page, not the data: download the raw file", stream.name());
  }
  // A stray NUL is left to the parser, which knows its line.
  const std::string_view start = head.substr(0, kKiB);
  if (static_cast<std::size_t>(std::ranges::count(start, '\0')) > start.size() / 8) {
    throw bad_input(
        "{} is not text: for binary records give --format bin, bin-weighted or bin-degree, and for "
        "UTF-16 without a byte-order mark --encoding UTF-16LE",
        stream.name());
  }
}

}  // namespace graphbsp
