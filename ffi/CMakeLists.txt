# Builds the libraries with cargo, and installs them with the header and the files that find them.
cmake_minimum_required(VERSION 3.19)

file(STRINGS Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(backspin VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_program(CARGO cargo REQUIRED)

set(BACKSPIN_RUST_TARGET "" CACHE STRING "The Rust target, if it is not this machine's")
set(BACKSPIN_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

include(cmake/toolchain.cmake)

set(built "${BACKSPIN_TARGET_DIR}/${rust_target}/ffi")
set(static "${CMAKE_STATIC_LIBRARY_PREFIX}backspin${CMAKE_STATIC_LIBRARY_SUFFIX}")
# `system_libraries` are what Rust's standard library needs beside the static library.
if(WIN32)
  set(shared backspin.dll)
  set(shared_dir ${CMAKE_INSTALL_BINDIR})
  set(system_libraries ntdll userenv ws2_32 dbghelp)
  if(MSVC)
    set(import backspin.dll.lib)
  else()
    set(import libbackspin.dll.a)
  endif()
  install(FILES "${built}/${import}" TYPE LIB)
else()
  set(shared "libbackspin${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(shared_dir ${CMAKE_INSTALL_LIBDIR})
  set(system_libraries m ${CMAKE_DL_LIBS})
  if(NOT ANDROID)
    list(APPEND system_libraries pthread)
  endif()
endif()

add_custom_target(backspin ALL
  COMMAND ${CMAKE_COMMAND} -E env ${cargo_environment}
    ${CARGO} build --locked --profile ffi --package backspin-ffi --target-dir "${BACKSPIN_TARGET_DIR}" ${cargo_options}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

# Both files find the rest from where they are, so an installation can be moved.
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/backspin)
configure_package_config_file(cmake/backspin-config.cmake.in backspin-config.cmake
  INSTALL_DESTINATION ${config_dir}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_dir)
write_basic_package_version_file(backspin-config-version.cmake COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH include_from_pc "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " -l" system_flags)
configure_file(cmake/backspin.pc.in backspin.pc @ONLY)

install(FILES include/backspin.h TYPE INCLUDE)
install(FILES "${built}/${static}" TYPE LIB)
install(PROGRAMS "${built}/${shared}" DESTINATION ${shared_dir})
install(DIRECTORY csharp/Runtime/ DESTINATION ${CMAKE_INSTALL_DATADIR}/backspin FILES_MATCHING PATTERN *.cs)
install(FILES "${PROJECT_BINARY_DIR}/backspin.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES "${PROJECT_BINARY_DIR}/backspin-config.cmake" "${PROJECT_BINARY_DIR}/backspin-config-version.cmake"
  DESTINATION ${config_dir})
