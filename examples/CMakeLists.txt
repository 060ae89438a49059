# Each file is one program.
file(GLOB example_sources CONFIGURE_DEPENDS *.cpp)
add_custom_target(examples)
foreach(source IN LISTS example_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE graphbsp_walk)
  add_dependencies(examples ${name})
endforeach()
