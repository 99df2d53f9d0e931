cmake_minimum_required(VERSION 3.19)
project(match LANGUAGES CXX)

find_package(backspin 0.2 CONFIG REQUIRED)

foreach(linkage static shared)
  add_executable(match-${linkage} main.cpp)
  target_link_libraries(match-${linkage} PRIVATE backspin::${linkage})
  target_compile_features(match-${linkage} PRIVATE cxx_std_17)
  # The callbacks are part of the simulation, so the compiler must not fuse or reorder their arithmetic.
  target_compile_options(match-${linkage} PRIVATE "$<IF:$<CXX_COMPILER_ID:MSVC>,/fp:precise,-ffp-contract=off>")
endforeach()
