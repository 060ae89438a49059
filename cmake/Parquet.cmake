# Parquet is read through Arrow where that is installed, and is otherwise refused by name.
# -DCMAKE_DISABLE_FIND_PACKAGE_Parquet=ON builds without it.
find_package(Parquet CONFIG QUIET)
if(Parquet_FOUND)
  message(STATUS "Reading Parquet with Arrow ${Parquet_VERSION}")
  # By path, so that a program which links the installed library need not find Arrow itself.
  get_target_property(parquet_library Parquet::parquet_shared LOCATION)
  get_target_property(arrow_library Arrow::arrow_shared LOCATION)
  target_link_libraries(graphbsp_io PRIVATE $<BUILD_INTERFACE:Parquet::parquet_shared>
    $<INSTALL_INTERFACE:${parquet_library}> $<INSTALL_INTERFACE:${arrow_library}>)
  target_compile_definitions(graphbsp_io PUBLIC $<BUILD_INTERFACE:GRAPHBSP_HAS_PARQUET>)
else()
  message(STATUS "Arrow was not found, so Parquet files will be refused")
endif()
