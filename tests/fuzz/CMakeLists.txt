# The fuzzers come with a build by Clang under GRAPHBSP_SANITIZE=ON. For a long run:
#   build/address/tests/fuzz/fuzz_tables -max_total_time=600 -dict=tests/fuzz/words.dict CORPUS_FOLDER
target_compile_options(graphbsp_io PRIVATE -fsanitize=fuzzer-no-link)

add_library(fuzz_harness STATIC harness.cpp)
target_include_directories(fuzz_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_harness PUBLIC graphbsp_io)

add_custom_target(fuzzers)
foreach(name tables adjacency)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
