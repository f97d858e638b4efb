add_library(wigner_hdf5 STATIC
  file.cpp
  reader.cpp)
target_link_libraries(wigner_hdf5 PUBLIC wigner_core PRIVATE hdf5::hdf5 hdf5::hdf5_hl)
