# What `cmake --install`, CPack and pip install: the program, the examples and the manual.

include(GNUInstallDirs)
if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
  set(CMAKE_INSTALL_DATADIR ${SKBUILD_DATA_DIR}/share)
endif()
set(shared_files ${CMAKE_INSTALL_DATADIR}/wigner_sim)

# Libraries from environment modules or conda are then found where they were at the build.
set_target_properties(wigner_sim PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS wigner_sim)
install(DIRECTORY configs docs DESTINATION ${shared_files})
install(FILES README.md CHANGELOG.md DESTINATION ${shared_files})
install(FILES python/tour.ipynb DESTINATION ${shared_files}/python)

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A GPU solver for the Wigner function of a quantum system")
set(CPACK_PACKAGE_DESCRIPTION "Its GPU propagators also need NVRTC and cuFFT from the CUDA Toolkit.")
set(CPACK_PACKAGE_CONTACT "The wigner_sim project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_NAME wigner-sim)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
