# The installed tree, and the packages that hold it. Its parts find each other
# by relative paths, so it can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS SmemGuard SmemGuardFrontend EXPORT SmemGuardTargets
  LIBRARY DESTINATION lib)
install(TARGETS smemguard smemguard-nvcc RUNTIME DESTINATION bin)
install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/smemguard-clang++
  DESTINATION bin)
install(DIRECTORY tools/include/ DESTINATION include)
install(FILES README.md DESTINATION share/doc/smemguard)
install(DIRECTORY docs DESTINATION share/doc/smemguard)

set(version_file ${PROJECT_BINARY_DIR}/cmake/SmemGuardConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
install(EXPORT SmemGuardTargets NAMESPACE SmemGuard::
  DESTINATION lib/cmake/SmemGuard)
install(FILES cmake/SmemGuardConfig.cmake cmake/SmemGuardEnable.cmake
  cmake/Stamp.cmake cmake/Stamp.h.in ${version_file}
  DESTINATION lib/cmake/SmemGuard)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME smemguard)
set(CPACK_PACKAGE_VENDOR SmemGuard)
set(CPACK_PACKAGE_CONTACT "The SmemGuard project")
set(CPACK_PACKAGE_DESCRIPTION
  "A plugin for Clang and opt, with a report tool and a stand-in for nvcc.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${SMEMGUARD_LLVM_MAJOR}, libllvm${SMEMGUARD_LLVM_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libomp-${SMEMGUARD_LLVM_MAJOR}-dev)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS llvm-${SMEMGUARD_LLVM_MAJOR})
include(CPack)
