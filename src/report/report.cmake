find_file(CLCOMPARE_CHART_JS chart.min.js REQUIRED
          PATHS /usr/share/javascript/chart.js /usr/local/share/javascript/chart.js
          DOC "chart.min.js of Chart.js 3 (package libjs-chart.js), which HTML reports embed")
# Under a fixed name, whatever the given copy is called.
configure_file(${CLCOMPARE_CHART_JS} chart.min.js COPYONLY)

file(GLOB page_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page/*)
clcompare_embed(clcompare_report page_files ${CMAKE_CURRENT_LIST_DIR}/page ${page_files}
                ${CMAKE_CURRENT_BINARY_DIR}/chart.min.js)
