// Tables as people save them. What is decided depends on the start of the file alone, so one rank
// is enough here.
#include <gmock/gmock.h>

#include "tests/support/input.hpp"

namespace graphbsp::testing {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const GraphOptions weighted{.weights = WeightUse::kRequired};
const GraphOptions if_present{.weights = WeightUse::kIfPresent};

void expect_refused(const std::string& text, const Lines& parts, const GraphOptions& options = {}) {
  const Lines outcome = load_text(text, options);
  EXPECT_THAT(outcome, ElementsAre(HasSubstr("g.txt"))) << text.substr(0, 80);
  for (const std::string& part : parts) EXPECT_THAT(outcome[0], HasSubstr(part));
}

void expect_all(const Lines& texts, const Lines& edges, const GraphOptions& options = {}) {
  for (const std::string& text : texts) EXPECT_EQ(load_text(text, options), sorted(edges)) << text;
}

TEST(Tables, NumbersInEveryDress) {
  expect_all({"1 2\n2 3\n30 1\n",
              "1\t2\r\n2\t3\r\n30\t1",
              "1,2\r2,3\r30,1\r",
              "1;2\n2;3\n30;1\n;\n;\n",
              "1|2\n2|3\n30|1\n",
              "1::2::5::978300760\n2::3::4::978302109\n30::1::4::978301968\n",
              "  1   2 \n\n2\t3\n \n30 \t1\n",
              "1, 2\n2, 3\n30 , 1\n",
              "\xEF\xBB\xBF\"1\",\"2\"\n\"2\",\"3\"\n\"30\",\"1\"\n",
              "1.0,2.0\n2.0,3.0\n30.0,1.0\n",
              "1,0;2,0\n2,0;3,0\n30,0;1,0\n",
              "1.000e+00 2.000e+00\n2.000e+00 3.000e+00\n3e+01 1\n",
              "1.000 2.000\n2.000 3.000\n30.000 1.000\n",
              "1\t\t2\n2\t\t3\n30\t\t1\n",
              "# a note\n% another\n1 2 # one\n# 7 8\n2 3\n30 1\n\x1A",
              "```\n1 2\n2 3\n30 1\n```\n",
              "1 2 {}\n2 3 {}\n30 1 {}\n",
              "1 2 x\n2 3 -\n30 1 nan\n1 2\n",
              "1,2,\n2,3,\n30,1,\n",
              "1,2,x;y\n2,3,x;y\n30,1,x;y\n",
              "\377\3761\0 \0002\0\n\0002\0 \0003\0\n\0003\0000\0 \0001\0"s},
             {"1>2", "2>3", "30>1"});
}

TEST(Tables, TitlesAndHeadersAboveNumbers) {
  Lines texts;
  for (const char* top :
       {"source,target\n", "a,b\n", "# from,to\n", "#x,y\n", "My graph\n", "sep=,\nu,v\n",
        "My graph,\n,\nSrc ID,Dst ID\n", "Exported by,me\nYear,2024\n\nleft,right\n",
        "Ends,Ends\nsource,target\n", "Roads, 2024, all\n\n"}) {
    texts.push_back(top + "1,2\n2,3\n3,1\n4,1\n"s);
  }
  texts.insert(texts.end(),
               {"The roads of Rome\nfrom to\n1 2\n2 3\n3 1\n4 1\n",
                "The roads of Rome\n1 2\n2 3\n3 1\n4 1\n",
                "a,b\n1,2\n2,3\n\357\273\277a,b\n3,1\n4,1\n", "target,source\n2,1\n3,2\n1,3\n1,4\n",
                ",a,b\n0,1,2\n1,2,3\n2,3,1\n3,4,1\n", "id,from,to\n7,1,2\n8,2,3\n9,3,1\n6,4,1\n",
                "\"a\" \"b\"\n\"1\" 1 2\n\"2\" 2 3\n\"3\" 3 1\n\"4\" 4 1\n",
                "a,b,note\n1,2,\"two\n7,8\"\n2,3,\n3,1,\"x\r\n\"\n4,1,y\n"});
  expect_all(texts, {"1>2", "2>3", "3>1", "4>1"});
}

TEST(Tables, NamesInEveryDress) {
  expect_all({"Ann Lee,Zoë\nZoë,Bob\nBob,Ann Lee\n", "Ann Lee\tZoë\nZoë\t Bob \nBob\tAnn Lee",
              "\"Ann Lee\" Zoë\nZoë Bob\nBob \"Ann Lee\"\n",
              "From;To\nAnn Lee;Zoë\nZoë;Bob\nBob;Ann Lee\n",
              "Von;Nach\nAnn Lee;Zoë\nZoë;Bob\nBob;Ann Lee\n",
              "gene1,gene2\nAnn Lee,Zoë\nZoë,Bob\nBob,Ann Lee\n",
              "#Person A\tPerson B\nAnn Lee\tZoë\nZoë\tBob\nBob\tAnn Lee\n",
              "Friends,\n,\nuser,friend\nAnn Lee,Zoë\n,\nZoë,Bob\nBob,Ann Lee\n",
              "Friends\nAnn Lee,Zoë\n# a note\nZoë,Bob\nBob,Ann Lee\n",
              "x,y,z\nAnn Lee,Zoë,1\nZoë,Bob,NA\nBob,Ann Lee,2\n",
              "Ann\xC2\xA0Lee,Zoe\xCC\x88\nZoë,Bob\nBob,Ann Lee\n"},
             {"Ann Lee>Zoë", "Zoë>Bob", "Bob>Ann Lee"});
}

TEST(Tables, NamesAreSpelledAsTyped) {
  expect_all(
      {"NAN,007\n007,null\nnull,Zoë\nZoë,\"a,b\"\n", "NAN 007\n007 null\nnull Zoë\nZoë \"a,b\"\n"},
      {"NAN>007", "007>null", "null>Zoë", "Zoë>a,b"});
  expect_all({"\"a \"\"b\"\"\",\"Al\" Y\n"}, {"a \"b\">\"Al\" Y"});
  expect_all({"2001::1 2001::2\n", "2001::1,2001::2\n"}, {"2001::1>2001::2"});
  expect_all({"007,7\n7,8.0\n", "007 7\r\n7 8"}, {"007>*7", "*7>007", "7>*8", "*8>7"},
             {.bipartite = true});
  expect_all({"007 7\n7.0 7\n"}, {"007>7", "7.0>7"}, {.names = true});
  expect_all({"# links\n%C3%81\tb\nb\tc\n"}, {"%C3%81>b", "b>c"});
  expect_all({"#x,al\nal,#y\n#y,bo\n"}, {"#x>al", "#y>bo", "al>#y"});
  expect_all({"Zo\xEB,x\n"}, {"Zoë>x"}, {.encoding = "latin-1"});
}

TEST(Tables, AFirstRowOfNamesIsNoHeader) {
  expect_all({"n1 n2\nn3 n4\n"}, {"n1>n2", "n3>n4"});
  expect_all({"A B\nC D\n"}, {"A>B", "C>D"});
  expect_all({"u v\nv w\n", "u v\t\nv w\t\n"}, {"u>v", "v>w"});
  expect_all({"a,b,1\nc,d,x\ne,f,2\n"}, {"a>b", "c>d", "e>f"});
  expect_refused("a,b,1\n\nc,d,x\ne,f,2\n", {"line 1", "--no-header"});
  expect_refused("from,to\nto,x\n", {"line 1", "--no-header"});
  expect_all({"source a\na target\n"}, {"a>target", "source>a"});
  expect_all({"from to\na b\n"}, {"a>b", "from>to"}, {.header = false});
  expect_all({"left right\n1 2\n", "# from to\n1 2\n", "5 6\n1 2\n"}, {"1>2"}, {.header = true});
}

TEST(Tables, WeightsAreFound) {
  expect_all(
      {"1 2 0.5\n2 3 1500\n", "1;2;0,5\n2;3;1500\n", "1\t2\t0,5\n2\t3\t1.5e3\n",
       "1 2 0,5\n2 3 1500\n", "a,b,when,Cost (EUR)\n1,2,9,.5\n2,3,9,+1500\n",
       "weight,target,source\n0.5,2,1\n1500,3,2\n",
       "1 2 {'weight': 0.5, 'k': 1}\n2 3 {'k': 1, 'weight': 1500}\n",
       "# Created by me\n1\t2\t0.5\n2\t3\t1500\n", "# date: today, by me, v2\n1,2,0.5\n2,3,1500\n",
       "% asym posweighted\n1 2 0.5 99\n2 3 1500 99\n", "1,2,\"0,5\"\n2,3,1500\n"},
      {"1>2:0.5", "2>3:1500"}, weighted);
  expect_all({"a,b,c,d\n1,2,3,4\n"}, {"4>1:3"},
             {.columns = "D,1,c", .weights = WeightUse::kRequired});
  expect_all({"a,b,timestamp\n1,2,3\n"}, {"1>2"}, if_present);
  expect_all({"1 2 3\n1 2 -0\n"}, {"1>2:0", "1>2:3"}, if_present);
}

TEST(Tables, BadWeightsMatterOnlyWhereUsed) {
  for (const char* weight : {"-1", "nan", "-", "inf", "1e999", "", "n/a", "\"1,500\"", "0,5"}) {
    const std::string text = "a,b,w\n1,2,0.5\n2,3,"s + weight + "\n";
    expect_refused(text, {"line 3"}, weighted);
    expect_all({text}, {"1>2", "2>3"});
    expect_all({text}, {"1>2", "2>3"}, {.weights = WeightUse::kIfUsable});
  }
  expect_refused("1;2;0,5\n2;3;1.500\n", {"line 2", "thousands"}, weighted);
  expect_refused("1,2,3,4\n", {"--columns"}, if_present);
  expect_refused("1 2\n", {"has none"}, weighted);
}

TEST(Tables, WhatIsWrongOrAmbiguousGetsAMessage) {
  expect_refused("1 2\n2 x\n3 4\n", {"line 2", "'x'", "--names"});
  expect_refused("1,2\n#N/A,3\n3,4\n", {"line 2", "#N/A"});
  expect_refused("1 2\nfoo bar\n", {"line 2", "--names"});
  expect_refused("1 2x\n2 3\n3 4\n", {"line 1", "--header"});
  expect_refused("from,to\nfoo,bar\n1,2\n2,3\n3,4\n", {"line 2"});
  expect_refused("1 2\n3\n", {"line 2", "column 2"});
  expect_refused("1 2\n-3 4\n", {"line 2", "negative"});
  expect_refused("1;2\n1.000;4\n", {"line 2", "thousands"});
  expect_refused("1,2\n1.23E+11,4\n", {"line 2", "lost digits"});
  expect_refused("a b\nAnn Lee b\nb c\n", {"line 2", "quotes"});
  expect_refused("a,b\nb,\nc,d\n", {"line 2"});
  expect_refused("a,b\n#b,c\nc,a\n", {"line 2", "--names"});
  expect_refused("a,b\nb,\"c\nc,a\n", {"line 2", "quote"});
  expect_refused("a,b\nb,Zo\xEB\n", {"line 2", "--encoding"});
  expect_refused("1,2,\"a\n\nb\"\n3,x,c\n5,6,c\n", {"line 4"});
  expect_refused("1 2 3 4\n2 3\n3 1 2\n", {"--format neighbors"});
  expect_refused("1\t0\t2:5\n2\t999\t1:4,3:1\n3\t999\t\n", {"line 2", "--format dijkstra"});
  expect_refused("3 2\n1 2\n2 3\n", {"line 1", "counts", "--no-header"});
  expect_refused("who,firm,from,to\n1,2,3,4\n", {"--columns"});
  expect_refused("a,b\n1,2\n", {"no column 'c'"}, {.columns = "a,c"});
  expect_refused("time,who,what\n1,2,3\n", {"--columns"});
  expect_refused("PK\3\4...", {"zip"});
  expect_refused("1\0 \0002\0\n\0"s, {"UTF-16"});
  for (const char* empty : {"", "\n\n", "# nothing\n", "source,target\n"})
    expect_refused(empty, {"no edges"});
}

TEST(Tables, OtherShapesAreNotTakenForEdgeLists) {
  for (const char* text : {"1 -> 2\n2 -> 3\n", "a -- b\nc -- d\n", "A\tpp\tB\nB\tpd\tC\n",
                           "a,relation,b\nA,likes,B\nB,knows,C\n"}) {
    expect_refused(text, {"--columns 1,3"});
  }
  for (const char* text : {"(1, 2)\n(2, 3)\n", "1: 2\n2: 3\n"}) {
    expect_refused(text, {"line 1", "--names"});
  }
  expect_refused("1: 2 3\n2: 3\n", {"colon"}, {.format = GraphFormat::kNeighbors});
  expect_refused("0 1 0 1\n1 0 1 0\n0 1 0 0\n1 0 0 0\n", {"matrix"});
  expect_all({"1 tea 2\n2 jam 1\n"}, {"1>tea", "2>jam"}, {.columns = "1,2"});
  expect_all({"a b c\nc a b\n"}, {"a>b", "c>a"});
  expect_all({"(R)-x y\n"}, {"(R)-x>y"});
}

TEST(Tables, Limits) {
  expect_all({"5 4000000000\n9007199254740993 9223372036854775807\n"},
             {"5>4000000000", "9007199254740993>9223372036854775807"});
  expect_refused("1 2\n1 9223372036854775808\n", {"line 2", "largest id"});
  const std::string longest(4096, 'n');
  expect_all({"a " + longest}, {"a>" + longest});
  expect_refused("a b\nb n" + longest, {"line 2", "4096"});
  expect_refused(std::string(5 << 20, '1'), {"line 1", "limit"});
}

}  // namespace
}  // namespace graphbsp::testing
