# A project of its own, as it needs Clang and instruments the code that it tests:
#   CXX=clang++-16 cmake -S tests/fuzz -B build/fuzz && cmake --build build/fuzz
#   build/fuzz/fuzz_tables -max_total_time=600 -dict=tests/fuzz/words.dict CORPUS_FOLDER
cmake_minimum_required(VERSION 3.20)
project(graphbsp_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(root ${PROJECT_SOURCE_DIR}/../..)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

add_compile_options(-O1 -gline-tables-only -fopenmp -D_GLIBCXX_ASSERTIONS
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

file(GLOB parsers ${root}/src/io/bytes/*.cpp ${root}/src/io/text/*.cpp ${root}/src/io/formats/*.cpp)
add_library(parsers STATIC harness.cpp ${parsers}
  ${root}/src/io/graph_options.cpp ${root}/src/io/names/name_table.cpp ${root}/src/io/read/pieces.cpp
  ${root}/src/graph/edge_log.cpp
  ${root}/src/core/file.cpp ${root}/src/core/memory.cpp ${root}/src/core/stash.cpp)
find_package(MPI REQUIRED COMPONENTS CXX)
target_include_directories(parsers PUBLIC ${root} ${root}/include)
target_link_libraries(parsers PUBLIC fmt::fmt ICU::uc MPI::MPI_CXX bz2 lzma zstd isal -fopenmp)

foreach(name tables adjacency)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE parsers)
endforeach()
