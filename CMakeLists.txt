cmake_minimum_required(VERSION 4.4)
project(graphbsp VERSION 0.1.0 DESCRIPTION "Graph processing for clusters" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # there are none, and the scan reads every file twice
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_UNITY_BUILD)
  add_compile_options(-Wno-subobject-linkage)  # it takes an included source for a header
endif()

option(BUILD_TESTING "Build the tests" ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/CheckMpi.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Layers.cmake)

add_layer(core src/core USES fmt::fmt Threads::Threads PRIVATE hwy::hwy_contrib hwy::hwy)
add_layer(comm src/comm ABOVE core USES MPI::MPI_CXX Boost::serialization PRIVATE Boost::mpi)
add_layer(graph src/graph ABOVE comm)
add_layer(partition partition ABOVE graph)
add_layer(io src/io ABOVE graph PRIVATE HDF5::HDF5 FastFloat::fast_float ICU::uc Iconv::Iconv
  BZip2::BZip2 LibLZMA::LibLZMA graphbsp::zstd graphbsp::isal graphbsp::xxhash)
include(cmake/Parquet.cmake)
add_layer(checkpoint src/checkpoint ABOVE graph PRIVATE graphbsp::xxhash)
add_layer(run src/run ABOVE partition io checkpoint)
add_layer(vertex src/vertex ABOVE run)
add_layer(walk src/walk ABOVE run)
add_layer(ppr src/ppr ABOVE vertex walk)
add_layer(jobs jobs ABOVE ppr)
add_layer(library src/library ABOVE jobs)
add_layer(cli src/cli ABOVE library PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)

set_property(SOURCE src/cli/commands.cpp
  PROPERTY COMPILE_DEFINITIONS GRAPHBSP_VERSION="${PROJECT_VERSION}")
add_library(graphbsp::graphbsp ALIAS graphbsp_cli)

add_executable(graphbsp src/main.cpp)
target_link_libraries(graphbsp PRIVATE graphbsp_cli)
target_include_directories(graphbsp PRIVATE ${PROJECT_SOURCE_DIR})

include(cmake/Python.cmake)
include(cmake/Install.cmake)
add_subdirectory(bench)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
