cmake_minimum_required(VERSION 3.19)
project(match LANGUAGES CXX)

find_package(backspin 0.2 CONFIG REQUIRED)

foreach(linkage static shared)
  add_executable(match-${linkage} main.cpp)
  add_executable(movement-${linkage} movement/main.cpp movement/BallMovementComponent.cpp movement/EngineWorld.cpp)
  foreach(program match-${linkage} movement-${linkage})
    target_link_libraries(${program} PRIVATE backspin::${linkage})
    target_compile_features(${program} PRIVATE cxx_std_17)
    # Unreal builds without exceptions or run-time types, and takes a shadowed name or an undefined macro as an error.
    target_compile_options(${program} PRIVATE "$<IF:$<CXX_COMPILER_ID:MSVC>,/GR-,-fno-exceptions;-fno-rtti;-Werror=shadow;-Werror=undef>")
    target_precompile_headers(${program} PRIVATE UnrealMacros.h)
    # The callbacks are part of the simulation, so the compiler must not fuse or reorder their arithmetic.
    target_compile_options(${program} PRIVATE "$<IF:$<CXX_COMPILER_ID:MSVC>,/fp:precise,-ffp-contract=off>")
  endforeach()
endforeach()
