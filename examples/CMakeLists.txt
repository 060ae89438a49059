# Copy this folder to start a project of your own on an installed graphbsp.
cmake_minimum_required(VERSION 4.4)
project(graphbsp_examples LANGUAGES C CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(NOT TARGET graphbsp::graphbsp)
  find_package(graphbsp REQUIRED)
endif()

# Each file is one program.
file(GLOB example_sources CONFIGURE_DEPENDS *.cpp)
add_custom_target(examples)
foreach(source IN LISTS example_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE graphbsp::graphbsp)
  add_dependencies(examples ${name})
endforeach()
