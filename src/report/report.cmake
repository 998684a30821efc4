file(GLOB page_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page/*)

find_file(CLCOMPARE_CHART_JS chart.min.js
          PATHS /usr/share/javascript/chart.js /usr/local/share/javascript/chart.js
          DOC "chart.min.js of Chart.js 3 (package libjs-chart.js), which HTML reports embed")
if(CLCOMPARE_CHART_JS)
  # Under a fixed name, whatever the given copy is called.
  configure_file(${CLCOMPARE_CHART_JS} chart.min.js COPYONLY)
  list(APPEND page_files ${CMAKE_CURRENT_BINARY_DIR}/chart.min.js)
else()
  message(NOTICE "Chart.js is missing, so this build has no --html: see docs/install.md")
  set_property(TARGET clcompare APPEND PROPERTY COMPILE_DEFINITIONS CLCOMPARE_NO_CHARTS)
endif()

clcompare_embed(clcompare_report page_files ${CMAKE_CURRENT_LIST_DIR}/page ${page_files})
