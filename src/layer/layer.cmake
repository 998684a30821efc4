# The library that the OpenCL loader puts into a traced program. That program may bring another C++
# runtime, and has no sanitizer, so the library carries its own runtime and shows only three names.
find_path(CLCOMPARE_XXHASH xxhash.h REQUIRED DOC "xxHash's header (package libxxhash-dev)")
file(GLOB layer_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_library(clcompare_layer MODULE ${layer_sources})
target_include_directories(clcompare_layer PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(clcompare_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS} ${CLCOMPARE_XXHASH})
target_compile_options(clcompare_layer PRIVATE -O2 -fvisibility-inlines-hidden -fno-semantic-interposition
                       -fno-sanitize=all -Wno-ignored-attributes)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/wide_hash.cpp PROPERTIES
                              SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -mavx2)
else()
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/wide_hash.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
target_link_options(clcompare_layer PRIVATE -fno-sanitize=all -static-libstdc++ LINKER:-z,nodelete,--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_libraries(clcompare_layer PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(clcompare_layer PROPERTIES PREFIX "" OUTPUT_NAME clcompare-layer
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(clcompare clcompare_layer)
