cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX CUDA)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(SmemGuard GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(SmemGuard)
else()
  find_package(SmemGuard 0.1 REQUIRED)
endif()

add_executable(app main.cpp kernel.cu)
smemguard_enable(app ${MODES})
