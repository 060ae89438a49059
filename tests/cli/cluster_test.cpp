// Damage, and sites that are less kind than one machine.
#include "src/core/checksum.hpp"
#include "tests/support/probe.hpp"

namespace graphbsp::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Cluster : public ProbeTest {
 protected:
  std::map<std::string, std::string> checksums(const std::string& name) const {
    std::map<std::string, std::string> found;
    for (const auto& [key, value] : result(name).attributes()) {
      if (key.starts_with("checksum_")) found[key] = to_text(value);
    }
    return found;
  }

  /// Writes a copy in which one bit of the dataset is wrong.
  void damage(const std::string& name, const std::string& dataset, const std::string& copy) const {
    const hdf5::Dataset found = result(name).describe(dataset);
    std::string bytes = read(name);
    const bool ragged = found.row_bytes() == 0;
    bytes.at(ragged ? bytes.rfind("zzzz") : found.offset + found.bytes() / 2) ^= 1;
    write(copy, bytes);
  }

  /// Runs graphbsp with its first rank in the folder `first`, and its second in `second`.
  Outcome on_two_nodes(const std::string& arguments) const {
    const Words command = Words{built("graphbsp")} + words(arguments);
    Words all = launcher(2);
    all.back() = "1";
    return run(all + Words{"-wdir", *this / "first"} + command +
               Words{":", "-np", "1", "-wdir", *this / "second"} + command);
  }
};

TEST(Checksum, IsTheFormulaOfTheManualWhereverItIsCut) {
  std::vector<std::uint32_t> values(1000);
  std::uint64_t expected = 0;
  for (std::uint64_t i = 0; i < values.size(); ++i) {
    values[i] = i * i * 2654435761U;
    const std::uint64_t spread = (i + 1) * 0x9E3779B97F4A7C15;
    expected += values[i] * ((spread ^ spread >> 29) | 1);
  }
  const auto bytes = std::as_bytes(std::span(values));
  for (const std::size_t cut : {0, 1, 6, 64, 1999, 3999}) {
    EXPECT_EQ(checksum_at(0, bytes.first(cut)) + checksum_at(cut, bytes.subspan(cut)), expected);
  }
}

TEST_F(Cluster, ChecksumsAreTheSameOnAnyRanksAndAcrossAResumeOrAMerge) {
  const std::string job = "rankings -g g.txt --steps 40 --width 300 --with-precision ";
  probe_well(job + "-o whole.h5");
  EXPECT_EQ(checksums("whole.h5").size(), 4);
  EXPECT_EQ(result("whole.h5").reals("precision").at(39), 39);
  EXPECT_EQ(probe(job + "--checkpoint saved --signal-at 5 -o resumed.h5", 3).status, 75);
  probe_well(job + "--checkpoint saved -o resumed.h5", 2);
  EXPECT_EQ(result("resumed.h5").number("resumed"), 18);
  probe_well(job + "--part 1/2 -o 1.h5", 8);
  probe_well(job + "--part 2/2 -o 2.h5");
  succeed(words("merge 1.h5 2.h5 -o merged.h5"), 2);
  for (const char* name : {"resumed.h5", "merged.h5"}) {
    EXPECT_EQ(checksums(name), checksums("whole.h5"));
    EXPECT_EQ(result(name).bits(), result("whole.h5").bits());
    EXPECT_THAT(succeed({"show", name, "--check"}).out, HasSubstr("/precision matches"));
  }
}

TEST_F(Cluster, AWrongBitInAnyDatasetIsFound) {
  std::string edges = "from,to,weight\n";
  for (int i = 0; i < 2000; ++i)
    edges += "v" + std::to_string(i) + "," + std::string(4000, 'z') + ",2\n";
  write("long.csv", edges);
  const std::string walk = "walk --source v7 v8 -g long.csv --bipartite --part ";
  succeed(words(walk + "1/2 -o 1.h5"), 3);
  succeed(words(walk + "2/2 -o 2.h5"));
  succeed(words("partition -g long.csv --weighted -o graph.h5"), 3);
  succeed(words("pagerank -g g.txt --names -o ranks.h5"), 3);
  for (const std::string name : {"1.h5", "graph.h5", "ranks.h5"}) {
    succeed({"show", name, "--check"});
    for (const std::string& dataset : result(name).dataset_names()) {
      if (result(name).shape(dataset)[0] == 0) continue;
      damage(name, dataset, "bad.h5");
      expect_error(graphbsp(words("show bad.h5 --check")), 2, "bad.h5 is damaged");
      if (name != "1.h5") continue;
      expect_error(graphbsp(words("merge bad.h5 2.h5 -o merged.h5")), 2, "damaged: /" + dataset);
      EXPECT_FALSE(fs::exists(path() / "merged.h5"));
    }
  }
}

TEST_F(Cluster, ReleasedFilesHaveNoChecksumsOrPrecisionAndStillServe) {
  expect_error(graphbsp({"show", source_file("tests/data/result-1/rankings.h5"), "--check"}), 2,
               "has no checksums");
  succeed({"show", source_file("tests/data/prepared-1.h5"), "--check"});

  const std::string job = "rankings -g tiny.txt --steps 12 ";
  fs::copy(source_file("tests/data/checkpoint-1/rankings"), path() / "saved");
  probe_well(job + "--with-precision --checkpoint saved -o resumed.h5", 2);
  probe_well(job + "-o whole.h5");
  EXPECT_EQ(result("resumed.h5").number("resumed"), 9);
  EXPECT_EQ(result("resumed.h5").bits(), result("whole.h5").bits());
  EXPECT_EQ(checksums("resumed.h5"), checksums("whole.h5"));

  probe_well(job + "--with-precision --part 1/2 -o 1.h5");
  probe_well(job + "--part 2/2 -o 2.h5");
  succeed(words("merge 1.h5 2.h5 -o merged.h5"));
  EXPECT_EQ(result("merged.h5").bits(), result("whole.h5").bits());
}

TEST_F(Cluster, ANameWithAnOuterBlankIsQuotedAndFound) {
  write("blanks.csv", "from,to\n\" a\",b\nb,a\n");
  EXPECT_THAT(succeed(words("wcc -g blanks.csv -o -")).out, ::testing::StartsWith("\" a\"\t"));
  succeed(words("bfs -g blanks.csv --source b -o a.h5"));
  EXPECT_THAT(succeed({"show", "a.h5", "--path-to", " a"}).out, HasSubstr("not reached"));
}

TEST_F(Cluster, NodesThatSeeDifferentFilesAreRefused) {
  write("first/unused", "");
  write("second/unused", "");
  succeed(words("partition -g g.txt -o first/g.h5"));
  EXPECT_THAT(on_two_nodes("pagerank -g g.h5 --dry-run").status, ::testing::AnyOf(1, 2));

  const std::string job = "pagerank -g " + *this / "g.txt";
  expect_error(on_two_nodes(job + " -o a.h5"), 2, "rank 1 cannot see a.h5");
  // What a killed run left on the second node's own disk.
  write("second/.a.h5.partial", "");
  expect_error(on_two_nodes(job + " -o a.h5"), 2, "to a.h5 does not reach rank 0");
  write("second/saved/graphbsp.lock", "");
  expect_error(on_two_nodes(job + " --checkpoint saved -o " + *this / "a.h5"), 2,
               "to --checkpoint saved does not reach rank 0");
}

TEST_F(Cluster, ALauncherThatMpiDoesNotUnderstandIsRefused) {
  const auto as_rank = [&](const std::string& rank) {
    return run(words("env MPI_LOCALNRANKS=3 PMI_SIZE=3 PMI_RANK=" + rank) +
               Words{built("graphbsp")} + words("pagerank -g g.txt -o -"));
  };
  expect_error(as_rank("0"), 2, "the launcher started 3 processes (PMI_SIZE)");
  const Outcome other = as_rank("1");
  EXPECT_THAT(other.out + other.err, IsEmpty());
}

TEST_F(Cluster, ACheckpointFolderInsideTheInputIsRefused) {
  write("parts/a.txt", "1 2\n");
  for (const std::string folder : {"parts", "parts/saved/deep", "./parts/../parts/saved/"}) {
    expect_error(probe("vertices -g parts -o a.h5 --checkpoint " + folder), 2,
                 "would be read as parts of the folder parts");
  }
  EXPECT_EQ(list("parts"), Words{"a.txt"});
  probe_well("vertices -g parts -o a.h5 --checkpoint parts/.saved");
}

TEST_F(Cluster, TheDiskThatIsFullIsNamed) {
  const Words small_disk = words("unshare --map-root-user --mount sh -c");
  const std::string mount = "mkdir -p disk && mount -t tmpfs -o size=256k none disk";
  if (run(small_disk + Words{mount}).status != 0) GTEST_SKIP() << "no mount namespaces";
  const auto walk = [&](const std::string& places) {
    return run(small_disk + Words{mount + " && \"$@\"", "sh"} +
               probe_command("walks -g tiny.txt --steps 1000 --width 1000 " + places, 2));
  };
  expect_error(walk("--checkpoint disk -o a.tsv"), 1, "cannot write disk/graphbsp.rows: No space");
  expect_error(walk("--checkpoint saved -o disk/a.tsv"), 1, "cannot write disk/a.tsv: No space");
}

}  // namespace
}  // namespace graphbsp::testing
