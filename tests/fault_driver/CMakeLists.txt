add_library(fault_driver MODULE commands.cpp driver.cpp memory.cpp profiles.cpp queries.cpp)
target_compile_definitions(fault_driver PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(fault_driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(fault_driver PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(fault_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                              CXX_VISIBILITY_PRESET hidden)

# Programs built without the sanitizers load it too.
target_compile_options(fault_driver PRIVATE -fno-sanitize=all)
target_link_options(fault_driver PRIVATE -fno-sanitize=all)
