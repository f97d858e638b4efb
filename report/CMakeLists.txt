add_library(wigner_report STATIC
  animation.cpp
  axes.cpp
  ehrenfest.cpp
  packing.cpp
  page.cpp
  page_data.cpp
  report.cpp
  run_sections.cpp
  spectrum.cpp
  sweep_content.cpp)
target_link_libraries(wigner_report PUBLIC wigner_outputs PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)

# The scripts run in this order.
set(web_files page.html page.css elements.js packing.js colours.js scales.js chart.js
              resampling.js plane.js player.js run.js sweep.js main.js)
list(TRANSFORM web_files PREPEND report/web/)
embed_files(wigner_report wigner::report::web_files report/page.hpp ${web_files})
