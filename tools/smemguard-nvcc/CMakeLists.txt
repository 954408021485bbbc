set(digest ${CMAKE_CURRENT_BINARY_DIR}/Digest.cpp)
smemguard_stamp(Digest.cpp.in ${digest})
add_executable(smemguard-nvcc Architectures.cpp Arguments.cpp Main.cpp
  Toolkit.cpp Translate.cpp ${digest})
smemguard_use_llvm(smemguard-nvcc)
target_compile_definitions(smemguard-nvcc PRIVATE
  SMEMGUARD_LLVM_LIBRARIES="${LLVM_LIBRARY_DIR}")
target_link_libraries(smemguard-nvcc PRIVATE LLVM)
set_target_properties(smemguard-nvcc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
