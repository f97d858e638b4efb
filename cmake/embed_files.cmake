# Defines in the target a function, declared in the header, that returns the further arguments as
# EmbeddedFiles. All paths start from the project's root.
function(embed_files target function header)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
  set(script ${PROJECT_SOURCE_DIR}/cmake/write_embedded_files.cmake)
  add_custom_command(
    OUTPUT embedded_files.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${ARGN}" -DHEADER=${header}
            -DFUNCTION=${function} -DOUTPUT=embedded_files.cpp -P ${script}
    DEPENDS ${paths} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
endfunction()
