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

# Each sections/NAME.cpp defines `Section NAME_section(const Runs&)`; this declares them.
file(GLOB section_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/sections/*.cpp)
list(TRANSFORM section_sources REPLACE ".*/(.*)\\.cpp" "Section \\1_section(const Runs& runs)")
file(CONFIGURE OUTPUT report/sections.hpp CONTENT [[
#pragma once
#include "report/run.hpp"
namespace clcompare::report { @section_sources@; }
]] @ONLY)
target_include_directories(clcompare_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
