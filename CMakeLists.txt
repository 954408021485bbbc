cmake_minimum_required(VERSION 3.21)
project(SmemGuard VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "Verifies, rewrites and bounds-checks CUDA shared memory")

option(SMEMGUARD_WERROR "Treat compiler warnings as errors" OFF)
option(SMEMGUARD_ASSERTIONS "Keep assertions in a Release build" OFF)
option(SMEMGUARD_BUILD_TESTS "Set up the test suites" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/FindToolchain.cmake)
include(cmake/Targets.cmake)
include(cmake/SmemGuardEnable.cmake)

add_subdirectory(lib)
# The names that an installed copy has, for projects that build this one.
add_library(SmemGuard::SmemGuard ALIAS SmemGuard)
add_library(SmemGuard::SmemGuardFrontend ALIAS SmemGuardFrontend)
set_target_properties(SmemGuard PROPERTIES
  SMEMGUARD_LLVM_MAJOR ${SMEMGUARD_LLVM_MAJOR}
  EXPORT_PROPERTIES SMEMGUARD_LLVM_MAJOR)

add_subdirectory(tools)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
if(SMEMGUARD_BUILD_TESTS)
  add_subdirectory(test)
endif()
