include(${CMAKE_CURRENT_LIST_DIR}/SmemGuardTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/SmemGuardEnable.cmake)
