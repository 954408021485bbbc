# Finds LLVM and Clang 22. A plugin loads only in the major version that it was
# built against, so any other is refused here.
set(SMEMGUARD_LLVM_MAJOR 22)

if(NOT LLVM_DIR)
  find_package(LLVM ${SMEMGUARD_LLVM_MAJOR}.1 QUIET CONFIG
    PATHS /usr/lib/llvm-${SMEMGUARD_LLVM_MAJOR})
endif()
find_package(LLVM QUIET CONFIG)
if(NOT LLVM_VERSION_MAJOR EQUAL SMEMGUARD_LLVM_MAJOR)
  set(found "none was found")
  if(LLVM_FOUND)
    set(found "${LLVM_DIR} holds LLVM ${LLVM_PACKAGE_VERSION}")
  endif()
  message(FATAL_ERROR
    "SmemGuard needs LLVM ${SMEMGUARD_LLVM_MAJOR}, but ${found}. "
    "Run tools/install-deps.sh, or pass -DLLVM_DIR=<prefix>/lib/cmake/llvm.")
endif()
find_package(Clang REQUIRED CONFIG PATHS ${LLVM_LIBRARY_DIR}/cmake/clang
  NO_DEFAULT_PATH)
find_program(SMEMGUARD_CLANGXX clang++ PATHS ${LLVM_TOOLS_BINARY_DIR}
  NO_DEFAULT_PATH REQUIRED)
