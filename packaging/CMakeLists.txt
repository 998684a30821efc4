set(data_folder ${CMAKE_INSTALL_DATADIR}/clcompare)

install(TARGETS clcompare)
install(TARGETS clcompare_layer DESTINATION ${library_folder})
if(TARGET clcompare_simulate)
  install(TARGETS clcompare_simulate DESTINATION ${library_folder})
endif()
install(FILES ${PROJECT_SOURCE_DIR}/results/result.schema.json DESTINATION ${data_folder})
# `predict --from` takes its hardware from recorded runs.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/results DESTINATION ${data_folder}
        PATTERN result.schema.json EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/cl/examples DESTINATION ${data_folder}
        PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md third-party-notices.txt TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

configure_file(clcompare.1.in clcompare.1 @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clcompare.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES clcompare.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME clcompare)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The clcompare project")
set(CPACK_PACKAGE_DESCRIPTION
    "clcompare times the same work on each OpenCL device and in native code, checks every
result, and shows the size from which a GPU wins and what holds it back. It measures
its own suite or your kernels, and writes terminal, JSON, CSV, Markdown and HTML reports.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# OpenBLAS is loaded with dlopen, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 (>= 2.3), pocl-opencl-icd, oclgrind")
# A job's [native] function is built with the system's compiler.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gcc | c-compiler, g++ | c++-compiler, bash-completion")
include(CPack)
