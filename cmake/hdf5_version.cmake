# H5Pset_file_locking came with 1.10.7, and again with 1.12.1.
if(HDF5_VERSION VERSION_LESS 1.10.7 OR
   (HDF5_VERSION VERSION_GREATER_EQUAL 1.11 AND HDF5_VERSION VERSION_LESS 1.12.1))
  message(FATAL_ERROR "HDF5 ${HDF5_VERSION} has no H5Pset_file_locking. Use 1.10.7 or a later 1.10, "
                      "or 1.12.1 or later.")
endif()
