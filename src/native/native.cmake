# OpenBLAS is loaded when first used, so only its header is needed here.
target_include_directories(clcompare_native SYSTEM PRIVATE ${openblas_INCLUDE_DIRS})

# Each workloads/NAME.cpp defines `Workload NAME_workload()`; this lists them for all_workloads().
file(GLOB workload_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/workloads/*.cpp)
# Highway includes each of them again for every instruction set, so they are compiled one by one,
# and share what they can through a precompiled header.
set_source_files_properties(${workload_sources} ${CMAKE_CURRENT_BINARY_DIR}/all_workloads.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Its reference counts steps, which would differ on a CPU that always has a fused multiply-add.
# g++ would take that option's value from the precompiled header.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/workloads/julia.cpp PROPERTIES
                            COMPILE_OPTIONS -ffp-contract=off SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(clcompare_native PRIVATE ${CMAKE_CURRENT_LIST_DIR}/precompiled.hpp)
foreach(path IN LISTS workload_sources)
  get_filename_component(stem ${path} NAME_WE)
  string(APPEND workload_declarations "Workload ${stem}_workload();\n")
  string(APPEND workload_calls "${stem}_workload(), ")
endforeach()
file(CONFIGURE OUTPUT all_workloads.cpp CONTENT [[
#include "clcompare/native/workload.hpp"
namespace clcompare::native {
@workload_declarations@
std::vector<Workload> all_workloads() { return {@workload_calls@}; }
}
]] @ONLY)
target_sources(clcompare_native PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_workloads.cpp)
