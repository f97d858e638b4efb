find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOSTRIP core.cpp)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(_core PRIVATE wigner_app)
# Beside the program, where the package looks if WIGNER_SIM is set.
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                       INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  nanobind_add_stub(stub MODULE _core OUTPUT _core.pyi PYTHON_PATH ${PROJECT_BINARY_DIR} DEPENDS _core)
  install(TARGETS _core DESTINATION wigner_sim)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi DESTINATION wigner_sim)
endif()
