# The libraries, each with the oldest version that works. They may lie in prefixes of their own:
# list those in CMAKE_PREFIX_PATH.

# Not find_package's own version argument, as some packages then refuse their later major versions.
function(graphbsp_require_version name found oldest)
  if(found AND found VERSION_LESS oldest)
    message(FATAL_ERROR "graphbsp needs ${name} ${oldest} or later, and found ${found}")
  endif()
endfunction()

# Makes the target graphbsp::NAME for a library that often comes without a CMake package.
function(graphbsp_find_library name header)
  string(TOUPPER ${name} variable)
  find_library(${variable}_LIBRARY ${name} REQUIRED)
  cmake_path(GET ${variable}_LIBRARY PARENT_PATH folder)
  find_path(${variable}_INCLUDE_DIR ${header} HINTS ${folder}/../include REQUIRED)
  add_library(graphbsp::${name} UNKNOWN IMPORTED)
  set_target_properties(graphbsp::${name} PROPERTIES IMPORTED_LOCATION ${${variable}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${variable}_INCLUDE_DIR})
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  graphbsp_require_version(g++ "${CMAKE_CXX_COMPILER_VERSION}" 16)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  graphbsp_require_version(Clang "${CMAKE_CXX_COMPILER_VERSION}" 22)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS C CXX)
graphbsp_require_version("the MPI standard" "${MPI_C_VERSION}" 3.0)
find_package(Threads REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS mpi serialization)
graphbsp_require_version(Boost "${Boost_VERSION}" 1.74)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
# H5Pset_file_locking came to each of two series on its own.
graphbsp_require_version(HDF5 "${HDF5_VERSION}" 1.10.7)
if(HDF5_VERSION VERSION_GREATER_EQUAL 1.11)
  graphbsp_require_version(HDF5 "${HDF5_VERSION}" 1.12.1)
endif()

find_package(fmt REQUIRED)
graphbsp_require_version(fmt "${fmt_VERSION}" 9)
find_package(hwy REQUIRED)
graphbsp_require_version(Highway "${hwy_VERSION}" 1.0)
find_package(CLI11 REQUIRED)
graphbsp_require_version(CLI11 "${CLI11_VERSION}" 2.1)
graphbsp_find_library(xxhash xxhash.h)
# Stored graphs hold XXH3's hashes, which changed until 0.8.
file(STRINGS ${XXHASH_INCLUDE_DIR}/xxhash.h xxhash_version REGEX "^#define XXH_VERSION_M")
string(REGEX MATCHALL "[0-9]+" xxhash_version "${xxhash_version}")
list(JOIN xxhash_version . xxhash_version)
graphbsp_require_version(xxHash "${xxhash_version}" 0.8)

# Input: numbers, Unicode, and the four compressions.
find_package(FastFloat REQUIRED)
graphbsp_require_version(fast_float "${FastFloat_VERSION}" 3.9)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(Iconv REQUIRED)
find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
graphbsp_find_library(zstd zstd.h)
graphbsp_find_library(isal isa-l/igzip_lib.h)
