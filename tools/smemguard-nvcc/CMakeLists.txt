set(digest ${CMAKE_CURRENT_BINARY_DIR}/Digest.cpp)
smemguard_stamp(Digest.cpp.in ${digest})
# From nvcc's options to Clang's; `smemguard check` holds this too.
add_library(SmemGuardNvcc OBJECT Architectures.cpp Arguments.cpp Toolkit.cpp
  Translate.cpp)
smemguard_use_llvm(SmemGuardNvcc)

add_executable(smemguard-nvcc Main.cpp ${digest})
smemguard_use_llvm(smemguard-nvcc)
target_compile_definitions(smemguard-nvcc PRIVATE
  SMEMGUARD_LLVM_LIBRARIES="${LLVM_LIBRARY_DIR}")
target_link_libraries(smemguard-nvcc PRIVATE SmemGuardNvcc LLVM)
set_target_properties(smemguard-nvcc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
