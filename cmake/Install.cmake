# What `cmake --install` and the packages hold. A wheel has only the components `command` and
# `python`; SKBUILD is set while pip makes one.
include(CMakePackageConfigHelpers)

# A cluster's own MPI and HDF5 are then found without its modules being loaded.
set_target_properties(graphbsp PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set(GRAPHBSP_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python module goes")
set(command_folder ${CMAKE_INSTALL_BINDIR})
set(module_folder ${GRAPHBSP_PYTHON_DIR}/graphbsp)
if(SKBUILD)
  if(NOT GRAPHBSP_PYTHON)
    message(FATAL_ERROR "The Python module needs Python's headers, which Debian has in python3-dev")
  endif()
  set(command_folder ${SKBUILD_SCRIPTS_DIR})
  set(module_folder graphbsp)
endif()
install(TARGETS graphbsp DESTINATION ${command_folder} COMPONENT command)

# Without its compiled part, the module still opens results.
install(DIRECTORY python/graphbsp/ DESTINATION ${module_folder} COMPONENT python
  REGEX "/(__pycache__|jobs[.]pyi|[^/]*[.]so)$" EXCLUDE)
if(GRAPHBSP_PYTHON)
  set_target_properties(graphbsp_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS graphbsp_native DESTINATION ${module_folder} COMPONENT python)
  install(FILES ${GRAPHBSP_PYTHON_PACKAGE}/jobs.pyi DESTINATION ${module_folder} COMPONENT python)
endif()

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/graphbsp)
set(libraries ${layers_visible_from_cli})
list(REMOVE_DUPLICATES libraries)
list(TRANSFORM libraries PREPEND graphbsp_)
set_target_properties(graphbsp_cli PROPERTIES EXPORT_NAME graphbsp)
install(TARGETS ${libraries} EXPORT graphbspTargets)
install(EXPORT graphbspTargets NAMESPACE graphbsp:: DESTINATION ${config_folder})
write_basic_package_version_file(graphbspConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES packaging/graphbspConfig.cmake cmake/Dependencies.cmake
  ${PROJECT_BINARY_DIR}/graphbspConfigVersion.cmake DESTINATION ${config_folder})
install(DIRECTORY include/graphbsp TYPE INCLUDE)

install(DIRECTORY slurm examples DESTINATION ${CMAKE_INSTALL_DATADIR}/graphbsp
  USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC OPTIONAL)
install(FILES packaging/graphbsp.bash RENAME graphbsp
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

add_custom_command(TARGET graphbsp POST_BUILD BYPRODUCTS graphbsp.1 VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:graphbsp> -DVERSION=${PROJECT_VERSION}
          -DPAGE=${PROJECT_BINARY_DIR}/graphbsp.1 -P ${PROJECT_SOURCE_DIR}/packaging/manual.cmake)
install(FILES ${PROJECT_BINARY_DIR}/graphbsp.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The graphbsp project")
set(CPACK_PACKAGE_DESCRIPTION
  "Personalized PageRank, random walks and the Graphalytics algorithms on MPI.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "python3-h5py, python3-matplotlib, python3-pandas, python3-scipy")
# What a program needs to build against the library.
file(STRINGS packaging/build-packages.txt build_packages REGEX "^[a-z]")
list(JOIN build_packages ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
include(CPack)
