# find_package(graphbsp) gives the target graphbsp::graphbsp.
if(TARGET graphbsp::graphbsp)
  return()
endif()
enable_language(C)  # the modules that find MPI and HDF5 need it
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/graphbspTargets.cmake)
