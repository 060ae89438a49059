# The Python package, put together in the build folder's python/graphbsp: links to the sources, the
# compiled module, and the stubs of the jobs' methods.
option(GRAPHBSP_PYTHON "Build the Python module, where Python's headers and pybind11 are found" ON)
if(GRAPHBSP_PYTHON AND NOT GRAPHBSP_SANITIZE)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    find_package(pybind11 CONFIG QUIET)
  endif()
endif()
if(NOT pybind11_FOUND)
  message(STATUS "Leaving out the Python module")
  set(GRAPHBSP_PYTHON OFF)
  return()
endif()
graphbsp_require_version(pybind11 "${pybind11_VERSION}" 2.10)

set(GRAPHBSP_PYTHON_PACKAGE ${PROJECT_BINARY_DIR}/python/graphbsp)
file(GLOB binding_sources CONFIGURE_DEPENDS python/binding/*.cpp)
Python_add_library(graphbsp_native MODULE WITH_SOABI ${binding_sources})
unite_by_folder(graphbsp_native ${binding_sources})
target_link_libraries(graphbsp_native PRIVATE graphbsp_library pybind11::headers)
target_include_directories(graphbsp_native PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(graphbsp_native PROPERTIES OUTPUT_NAME _native CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${GRAPHBSP_PYTHON_PACKAGE})

file(MAKE_DIRECTORY ${GRAPHBSP_PYTHON_PACKAGE})
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/graphbsp
  python/graphbsp/*.py python/graphbsp/_native.pyi python/graphbsp/py.typed)
foreach(file IN LISTS package_files)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/graphbsp/${file} ${GRAPHBSP_PYTHON_PACKAGE}/${file}
    SYMBOLIC COPY_ON_ERROR)
endforeach()

add_custom_command(TARGET graphbsp_native POST_BUILD BYPRODUCTS ${GRAPHBSP_PYTHON_PACKAGE}/jobs.pyi
  VERBATIM COMMAND Python::Interpreter -B ${PROJECT_SOURCE_DIR}/python/write_stubs.py
                   ${GRAPHBSP_PYTHON_PACKAGE})
