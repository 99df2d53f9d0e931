# Passes CMake's toolchain on to cargo, as `rust_target`, `cargo_options` and `cargo_environment`.

set(rust_target "${BACKSPIN_RUST_TARGET}")
set(cargo_options)
set(cargo_environment)

if(APPLE)
  list(LENGTH CMAKE_OSX_ARCHITECTURES architectures)
  if(architectures GREATER 1)
    message(FATAL_ERROR "cargo builds one architecture at a time. Build each of ${CMAKE_OSX_ARCHITECTURES}, and join them with lipo.")
  elseif(architectures EQUAL 1 AND NOT rust_target AND CMAKE_SYSTEM_NAME STREQUAL "Darwin")
    string(REPLACE arm64 aarch64 rust_target "${CMAKE_OSX_ARCHITECTURES}-apple-darwin")
  endif()
  if(CMAKE_OSX_DEPLOYMENT_TARGET)
    # rustc reads the one that is for its target.
    foreach(system MACOSX IPHONEOS TVOS XROS)
      list(APPEND cargo_environment "${system}_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
    endforeach()
  endif()
endif()

if(rust_target)
  list(APPEND cargo_options --target ${rust_target})
elseif(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "Name the Rust target too, such as -DBACKSPIN_RUST_TARGET=aarch64-unknown-linux-gnu.")
endif()

# rustc finds Apple's and Microsoft's linkers by itself.
if(CMAKE_CROSSCOMPILING AND NOT APPLE AND NOT MSVC)
  set(link_arguments)
  if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES "Clang")
    string(APPEND link_arguments "'-Clink-arg=--target=${CMAKE_C_COMPILER_TARGET}',")
  endif()
  if(CMAKE_SYSROOT)
    string(APPEND link_arguments "'-Clink-arg=--sysroot=${CMAKE_SYSROOT}',")
  endif()
  file(WRITE "${PROJECT_BINARY_DIR}/linker.toml"
    "[target.'${rust_target}']\nlinker = '${CMAKE_C_COMPILER}'\nrustflags = [${link_arguments}]\n")
  list(APPEND cargo_options --config "${PROJECT_BINARY_DIR}/linker.toml")
endif()
