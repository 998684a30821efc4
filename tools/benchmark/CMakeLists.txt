foreach(program launch_loop traced_loop grown_program)
  add_executable(${program} EXCLUDE_FROM_ALL ${program}.cpp)
  target_link_libraries(${program} PRIVATE OpenCL::OpenCL)
endforeach()
# tools/bench looks for them beside launch_loop.
add_dependencies(launch_loop traced_loop grown_program)
