# The Oclgrind plugin. Without Oclgrind's headers the rest of clcompare is built all the same.
find_library(CLCOMPARE_OCLGRIND oclgrind DOC "Oclgrind's library (package liboclgrind-dev)")
set(oclgrind_library "")
if(CLCOMPARE_OCLGRIND)
  get_filename_component(oclgrind_folder ${CLCOMPARE_OCLGRIND} DIRECTORY)
  find_path(CLCOMPARE_OCLGRIND_HEADERS oclgrind/Plugin.h HINTS ${oclgrind_folder}/../include
            DOC "Oclgrind's headers")
  # The plugin must see the LLVM that Oclgrind was built with.
  file(STRINGS ${CLCOMPARE_OCLGRIND} llvm_library REGEX "^libLLVM[-.so]+[0-9]+" LIMIT_COUNT 1)
  string(REGEX MATCH "[0-9]+" llvm_version "${llvm_library}")
  find_path(CLCOMPARE_LLVM_HEADERS llvm/IR/Module.h HINTS /usr/lib/llvm-${llvm_version}/include
            DOC "The headers of Oclgrind's LLVM (package llvm-${llvm_version}-dev)")
endif()

if(CLCOMPARE_OCLGRIND AND CLCOMPARE_OCLGRIND_HEADERS AND CLCOMPARE_LLVM_HEADERS)
  file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
  # It links no library. The worker loads Oclgrind first, so a package need only recommend that.
  add_library(clcompare_simulate MODULE ${plugin_sources})
  target_include_directories(clcompare_simulate PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(clcompare_simulate SYSTEM PRIVATE ${CLCOMPARE_LLVM_HEADERS} ${CLCOMPARE_OCLGRIND_HEADERS})
  target_compile_options(clcompare_simulate PRIVATE -fno-rtti $<IF:$<CONFIG:Release>,-O2,-O1>)
  target_compile_definitions(clcompare_simulate PRIVATE NDEBUG)
  set_target_properties(clcompare_simulate PROPERTIES PREFIX "" OUTPUT_NAME clcompare-simulate
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} CXX_VISIBILITY_PRESET hidden)
  add_dependencies(clcompare clcompare_simulate)
  file(REAL_PATH ${CLCOMPARE_OCLGRIND} oclgrind_library)
  # Outside the system's folders, only its whole path finds it.
  if(oclgrind_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    get_filename_component(oclgrind_library ${oclgrind_library} NAME)
  endif()
else()
  message(NOTICE "Oclgrind's or LLVM's headers are missing, so this build has no `inspect`: see docs/install.md")
endif()
target_compile_definitions(clcompare_worker PRIVATE CLCOMPARE_OCLGRIND="${oclgrind_library}")
