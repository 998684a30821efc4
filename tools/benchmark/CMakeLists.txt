add_executable(launch_loop EXCLUDE_FROM_ALL launch_loop.cpp)
target_link_libraries(launch_loop PRIVATE OpenCL::OpenCL)
