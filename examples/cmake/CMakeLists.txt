# C++ and a Rust static library in one program, with one finder and one set of kernels.
#
#   cargo install --path ../.. --features cli
#   cmake -B build && cmake --build build && build/mixed
cmake_minimum_required(VERSION 3.21)
project(mixed CXX)
set(CMAKE_CXX_STANDARD 17)

find_program(CLFORGE clforge REQUIRED)
find_program(CARGO cargo REQUIRED)
find_package(Threads REQUIRED)

# In place of find_package(OpenCL). It needs headers, and links with or without a library.
set(opencl "${PROJECT_BINARY_DIR}/opencl")
execute_process(
  COMMAND "${CLFORGE}" find --cmake --out-dir "${opencl}"
  OUTPUT_FILE "${opencl}.cmake"
  COMMAND_ERROR_IS_FATAL ANY)
include("${opencl}.cmake")

# The kernels as a C header. The depfile names every file that they include.
set(kernels "${PROJECT_BINARY_DIR}/kernels")
add_custom_command(
  OUTPUT "${kernels}.clpack" "${kernels}.h"
  COMMAND "${CLFORGE}" compile "${PROJECT_SOURCE_DIR}/kernels" -o "${kernels}.clpack"
          --c-header "${kernels}.h" --depfile "${kernels}.d"
  DEPFILE "${kernels}.d"
  VERBATIM)

# Cargo always runs, and knows by itself when the library is out of date.
set(CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
set(rust_library
  "${CARGO_TARGET_DIR}/debug/${CMAKE_STATIC_LIBRARY_PREFIX}amplify${CMAKE_STATIC_LIBRARY_SUFFIX}")
add_custom_target(rust
  COMMAND "${CARGO}" build --target-dir "${CARGO_TARGET_DIR}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/rust"
  BYPRODUCTS "${rust_library}"
  VERBATIM)

add_executable(mixed main.cpp "${kernels}.h")
add_dependencies(mixed rust)
target_include_directories(mixed PRIVATE "${PROJECT_BINARY_DIR}")
target_link_libraries(mixed PRIVATE OpenCL::OpenCL "${rust_library}" Threads::Threads ${CMAKE_DL_LIBS})
