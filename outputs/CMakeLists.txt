add_library(wigner_outputs STATIC
  background_writer.cpp
  checkpoint.cpp
  checksum.cpp
  directory_lock.cpp
  growing_file.cpp
  hdf5_file.cpp
  hdf5_library.cpp
  hdf5_reader.cpp
  old_results.cpp
  piece_pool.cpp
  queued_file.cpp
  result_file.cpp
  results_directory.cpp
  run_directory.cpp
  run_output.cpp
  snapshot_reader.cpp
  state_writer.cpp
  sweep_directory.cpp
  sweep_file.cpp
  report/axes.cpp
  report/ehrenfest.cpp
  report/film.cpp
  report/low_pass.cpp
  report/packing.cpp
  report/page.cpp
  report/page_data.cpp
  report/run_sections.cpp
  report/sweep_content.cpp
  report/thinning.cpp)

# The scripts run in this order.
set(web_files page.html page.css elements.js packing.js colours.js scales.js chart.js
              resampling.js plane.js player.js run.js sweep.js main.js)
list(TRANSFORM web_files PREPEND outputs/report/web/)
embed_files(wigner_outputs wigner::report::web_files outputs/report/page.hpp ${web_files})

target_include_directories(wigner_outputs SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
target_link_libraries(wigner_outputs PUBLIC wigner_core Threads::Threads
                                     PRIVATE hdf5::hdf5 hdf5::hdf5_hl nlohmann_json::nlohmann_json
                                             ZLIB::ZLIB)
