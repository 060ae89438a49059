// Edges from NumPy and Parquet files, and the merging of repeated edges, at any rank count.
#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <numeric>
#include <random>

#include "tests/support/input.hpp"
#include "tests/support/world.hpp"

#ifdef GRAPHBSP_HAS_PARQUET
#include <arrow/io/memory.h>
#include <parquet/api/writer.h>
#endif

namespace graphbsp::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

auto refused(const std::string& part) { return ElementsAre(HasSubstr(part)); }

template <class T>
std::string npy(const std::string& type, const std::string& shape, const std::vector<T>& values,
                bool fortran = false) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                  fortran ? "True" : "False", shape);
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

TEST(Npy, InEveryLayout) {
  const auto path = ElementsAre("1>2", "2>3", "3>9");
  EXPECT_THAT(load_text(npy<std::int64_t>("<i8", "3, 2", {1, 2, 2, 3, 3, 9})), path);
  EXPECT_THAT(load_text(npy<std::int32_t>("<i4", "2, 3", {1, 2, 3, 2, 3, 9})), path);
  EXPECT_THAT(load_text(npy<std::uint8_t>("|u1", "3, 2", {1, 2, 3, 2, 3, 9}, true)), path);
  EXPECT_THAT(load_text(npy<std::int16_t>(">i2", "2, 3", {256, 512, 512, 768, 768, 2304}, true)),
              path);
  EXPECT_THAT(load_text(npy<int>("<i4", "1, 2", {1, 1}), {.bipartite = true}),
              ElementsAre("*1>1", "1>*1"));
}

TEST(Npy, WhatIsNoEdgeArrayIsRefused) {
  const std::string square = npy<int>("<i4", "2, 2", {1, 2, 3, 4});
  EXPECT_THAT(load_text(square), refused("ambiguous"));
  EXPECT_THAT(load_text(square, {.columns = "1,2"}), ElementsAre("1>2", "3>4"));
  EXPECT_THAT(load_text(square, {.columns = "1,3"}), refused("only 2 columns"));
  EXPECT_THAT(load_text(square, {.format = GraphFormat::kBin}), refused("NumPy"));
  EXPECT_THAT(load_text(npy<int>("<i4", "1, 3", {1, 2, 3})), refused("shape (1, 3)"));
  EXPECT_THAT(load_text(npy<int>("<i4", "3, 2", {1, 2, 3})), refused("truncated"));
  EXPECT_THAT(load_text(npy<float>("<f4", "1, 2", {1, 2})), refused("floats"));
  EXPECT_THAT(load_text(npy<int>("|O", "1, 2", {1, 2})), refused("plain numbers"));
}

TEST(Npy, BlocksAreSharedAmongRanks) {
  constexpr int kEdges = 50000;
  std::vector<std::int64_t> ends;
  std::string text;
  std::mt19937 random(5);
  for (int i = 0; i < 2 * kEdges; ++i) {
    ends.push_back(static_cast<std::int64_t>(random() % 40));
    text += fmt::format("{}{}", ends.back(), " \n"[i % 2]);
  }
  const std::string shape = fmt::format("{}, 2", kEdges);
  EXPECT_EQ(load_text(npy("<i8", shape, ends), {.expected_edges = kEdges}), load_text(text));
  ends[80001] = -4;
  EXPECT_THAT(load_text(npy("<i8", shape, ends)), refused("row 40001: '-4' is negative"));
}

#ifdef GRAPHBSP_HAS_PARQUET

struct ParquetRow {
  std::optional<std::string> source;
  std::int64_t target;
  double weight;
};

/// The columns weight, source and target, in row groups of three rows.
std::string parquet_of(const std::vector<ParquetRow>& rows,
                       const Lines& headings = {"km", "src", "dst"}) {
  using parquet::Repetition;
  using parquet::schema::PrimitiveNode;
  const auto schema = parquet::schema::GroupNode::Make(
      "edges", Repetition::REQUIRED,
      {PrimitiveNode::Make(headings[0], Repetition::REQUIRED, parquet::Type::DOUBLE),
       PrimitiveNode::Make(headings[1], Repetition::OPTIONAL, parquet::LogicalType::String(),
                           parquet::Type::BYTE_ARRAY),
       PrimitiveNode::Make(headings[2], Repetition::REQUIRED, parquet::Type::INT64)});
  const auto bytes = arrow::io::BufferOutputStream::Create().ValueOrDie();
  const auto file = parquet::ParquetFileWriter::Open(
      bytes, std::static_pointer_cast<parquet::schema::GroupNode>(schema));
  parquet::RowGroupWriter* group = nullptr;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i % 3 == 0) group = file->AppendBufferedRowGroup();
    const std::int16_t level = rows[i].source ? 1 : 0;
    const std::string source = rows[i].source.value_or("");
    const parquet::ByteArray text(source);
    static_cast<parquet::DoubleWriter*>(group->column(0))
        ->WriteBatch(1, nullptr, nullptr, &rows[i].weight);
    static_cast<parquet::ByteArrayWriter*>(group->column(1))->WriteBatch(1, &level, nullptr, &text);
    static_cast<parquet::Int64Writer*>(group->column(2))
        ->WriteBatch(1, nullptr, nullptr, &rows[i].target);
  }
  file->Close();
  return bytes->Finish().ValueOrDie()->ToString();
}

TEST(Parquet, IsReadAsTheSameTableInText) {
  const GraphOptions weighted{.weights = WeightUse::kRequired};
  for (const std::string prefix : {"", "town "}) {
    std::vector<ParquetRow> rows;
    std::string text = "km,src,dst\n";
    for (int i = 0; i < 40; ++i) {
      rows.push_back({prefix + std::to_string(i % 7), i % 9, i / 4.0});
      text += fmt::format("{},{}{},{}\n", i / 4.0, prefix, i % 7, i % 9);
    }
    const Lines expected = load_text(text, weighted);
    ASSERT_EQ(expected.size(), 40);
    EXPECT_EQ(load_text(parquet_of(rows), weighted), expected);
    rows[31].source.reset();
    EXPECT_THAT(load_text(parquet_of(rows)), refused("row 32: a vertex is missing"));
  }
}

TEST(Parquet, AFolderOfParts) {
  shared_file("spark/_SUCCESS", "");
  shared_file("spark/part-0.snappy.parquet", parquet_of({}));
  shared_file("spark/part-1.snappy.parquet", parquet_of({{"1", 2, 1}}));
  const std::filesystem::path last =
      shared_file("spark/part-2.snappy.parquet", parquet_of({{"4", 3, 1}}, {"km", "dst", "src"}));
  EXPECT_THAT(load({.files = {last.parent_path()}}), ElementsAre("1>2", "3>4"));
}

TEST(Parquet, QuestionsAndDamage) {
  const std::string file = parquet_of({{"1", 2, 0.5}}, {"score", "a", "b"});
  EXPECT_THAT(load_text(file), refused("Give --columns 2,3"));
  EXPECT_THAT(load_text(file, {.columns = "b,a"}), ElementsAre("2>1"));
  EXPECT_THAT(load_text(file.substr(0, file.size() - 9)), refused("as Parquet"));
}

#else

TEST(Parquet, IsRefusedByNameWithoutArrow) {
  EXPECT_THAT(load_text("PAR1\x15\x04...PAR1"),
              refused("Parquet file, and this graphbsp was built without Arrow"));
}

#endif

TEST(Repeats, GiveAnEdgeOneWeight) {
  std::mt19937 random(3);
  std::string text;
  std::map<std::string, std::vector<double>> listed;
  for (int i = 0; i < 400; ++i) {
    const auto source = random() % 15;
    const auto target = random() % 15;
    const double weight = static_cast<double>(random() % 64) / 8;
    text += fmt::format("{} {} {}\n", source, target, weight);
    listed[fmt::format("{}>{}", source, target)].push_back(weight);
  }
  for (const Repeats rule : {Repeats::kSum, Repeats::kMax, Repeats::kMin, Repeats::kMean}) {
    Lines expected;
    std::size_t repeated = 0;
    for (const auto& [edge, weights] : listed) {
      const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
      const std::array merged{sum, std::ranges::max(weights), std::ranges::min(weights),
                              sum / static_cast<double>(weights.size())};
      expected.push_back(fmt::format("{}:{}", edge, merged[raw(rule)]));
      repeated += weights.size() > 1 ? 1 : 0;
    }
    const LoadedGraph loaded = load_graph(
        world(),
        {.files = {shared_file("g", text)}, .weights = WeightUse::kRequired, .repeats = rule});
    EXPECT_EQ(contents_of(loaded.graph), sorted(expected));
    EXPECT_EQ(loaded.graph.facts().edges, listed.size());
    EXPECT_THAT(loaded.input.summary.back(),
                HasSubstr(fmt::format(": {} listed more than once", repeated)));
  }
  EXPECT_THAT(
      load_text("1 2 3\n2 1 4\n",
                {.undirected = true, .weights = WeightUse::kRequired, .repeats = Repeats::kMean}),
      ElementsAre("1>2:3.5", "2>1:3.5"));
  EXPECT_THAT(load_text("1 2 3\n", {.repeats = Repeats::kMax}), refused("--weighted"));
}

}  // namespace
}  // namespace graphbsp::testing
