find_package(GTest REQUIRED)

if(GRAPHBSP_SANITIZE AND NOT GRAPHBSP_SANITIZE STREQUAL "thread"
    AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_subdirectory(fuzz)
endif()

# The tests spend their time in the library and in MPI's start-up, so a quick compile wins.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC graphbsp_cli GTest::gmock HDF5::HDF5)
unite_by_folder(test_support ${support_sources})
# Only in a unity build, as clang-tidy reads the other kind and cannot load what g++ precompiled.
if(CMAKE_UNITY_BUILD)
  target_precompile_headers(test_support PRIVATE <gmock/gmock.h> <fmt/ranges.h> <filesystem>
    <fstream> <future> <random> <regex> <graphbsp/run/run.hpp>)
endif()

set(GRAPHBSP_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data
  CACHE PATH "Real graphs; the tests that read them skip where they are absent")
set_property(SOURCE support/program.cpp PROPERTY COMPILE_DEFINITIONS
  GRAPHBSP_TEST_DATA="${GRAPHBSP_TEST_DATA}" GRAPHBSP_MPIEXEC="${MPIEXEC_EXECUTABLE}"
  GRAPHBSP_BUILD_FOLDER="${PROJECT_BINARY_DIR}" GRAPHBSP_SOURCES="${PROJECT_SOURCE_DIR}")

add_executable(probe programs/probe.cpp)
target_link_libraries(probe PRIVATE graphbsp::graphbsp)

# Open MPI 4 reads the OMPI_ names, and 5 the PRTE_ ones too. MPICH needs none.
set(mpi_environment
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
  OMPI_MCA_ess_singleton_isolated=1)

# Each file is one program. Those in ranks/ run under mpirun, once for each rank count.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  unit/*.cpp ranks/*.cpp cli/*.cpp)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "^(.*)/(.*)_test.cpp$" "\\1_\\2" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  if(CMAKE_UNITY_BUILD)
    target_precompile_headers(${name} REUSE_FROM test_support)
  endif()
  if(source MATCHES "^cli/")
    add_dependencies(${name} graphbsp probe examples)
  endif()
  if(source MATCHES "^ranks/")
    foreach(ranks 1 2 3 8)
      add_test(NAME ${name}_${ranks}
        COMMAND ${CMAKE_COMMAND} -E env
                OMPI_MCA_orte_tmpdir_base=${CMAKE_CURRENT_BINARY_DIR}/mpi/${name}_${ranks}
                ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${name}>)
    endforeach()
  else()
    add_test(NAME ${name} COMMAND ${name})
  endif()
endforeach()

if(GRAPHBSP_PYTHON)
  add_test(NAME python COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider
                               ${CMAKE_CURRENT_SOURCE_DIR}/python)
endif()
add_test(NAME install
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.sh ${PROJECT_BINARY_DIR})
add_test(NAME slurm WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/slurm
  COMMAND bash cluster.sh bash scripts_test.sh $<TARGET_FILE:graphbsp>)
set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77 COST 1000)
add_test(NAME nodes
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/slurm/nodes_test.sh $<TARGET_FILE:graphbsp>)
set_tests_properties(nodes PROPERTIES SKIP_RETURN_CODE 77)

# Open MPI leaks by design, and one test asks for more memory than there is.
set(environment ${mpi_environment} ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
  GRAPHBSP_MPIEXEC=${MPIEXEC_EXECUTABLE}
  GRAPHBSP=$<TARGET_FILE:graphbsp> PYTHONPATH=${PROJECT_BINARY_DIR}/python MPLBACKEND=agg)
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
