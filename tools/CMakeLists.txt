add_subdirectory(smemguard)
add_subdirectory(smemguard-nvcc)

set(wrapper ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/smemguard-clang++)
smemguard_stamp(smemguard-clang++.in ${wrapper}
  -DCLANGXX=${SMEMGUARD_CLANGXX} -DLLVM_MAJOR=${SMEMGUARD_LLVM_MAJOR})
add_custom_target(smemguard-wrapper ALL DEPENDS ${wrapper})
foreach(header smemguard-nvcc.h smemguard-simd.h smemguard-early/new)
  configure_file(include/${header} ${PROJECT_BINARY_DIR}/include/${header}
    COPYONLY)
endforeach()
