# Under -DCMAKE_UNITY_BUILD=ON the files of a folder are compiled as one, which reads their headers
# once. So two files of one folder must not define the same name, even in an unnamed namespace.
function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()

# add_layer(NAME FOLDER [ABOVE layers...] [USES libraries...] [PRIVATE libraries...])
#
# Makes the library graphbsp_NAME from FOLDER and include/graphbsp/NAME. A layer may include only
# its own headers and those of the layers that it stands above.
function(add_layer name folder)
  cmake_parse_arguments(LAYER "" "" "ABOVE;USES;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB_RECURSE headers ${folder}/*.hpp include/graphbsp/${name}/*.hpp)

  set(visible ${name})
  foreach(lower IN LISTS LAYER_ABOVE)
    list(APPEND visible ${layers_visible_from_${lower}})
  endforeach()
  set(layers_visible_from_${name} ${visible} PARENT_SCOPE)
  foreach(file IN LISTS sources headers)
    file(STRINGS ${file} includes REGEX "^#include \"(graphbsp|src)/[a-z]+/")
    foreach(line IN LISTS includes)
      string(REGEX REPLACE "^#include \"[a-z]+/([a-z]+)/.*" "\\1" used "${line}")
      if(NOT used IN_LIST visible)
        message(FATAL_ERROR "${file}: the ${name} layer may not include from ${used}")
      endif()
    endforeach()
  endforeach()

  set(target graphbsp_${name})
  list(TRANSFORM LAYER_ABOVE PREPEND graphbsp_)
  if(NOT sources)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${LAYER_ABOVE} ${LAYER_USES})
    return()
  endif()
  add_library(${target} STATIC ${sources})
  unite_by_folder(${target} ${sources})
  # The Python module links them too. Hidden symbols keep its calls as direct as the program's.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(${target} PUBLIC ${LAYER_ABOVE} ${LAYER_USES} PRIVATE ${LAYER_PRIVATE})
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR})
  # A fused multiply-add rounds differently, and results must have the same bits on every CPU.
  target_compile_options(${target} PUBLIC -ffp-contract=off)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(${target} PUBLIC -mpopcnt)  # on every x86 server since 2008
  endif()
endfunction()
