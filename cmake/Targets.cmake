# Gives a target the settings of code that is compiled against LLVM.
function(smemguard_use_llvm target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17
    CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${SmemGuard_SOURCE_DIR}/include)
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS}
    ${CLANG_INCLUDE_DIRS})
  separate_arguments(definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
  target_compile_definitions(${target} PRIVATE ${definitions}
    SMEMGUARD_VERSION="${SmemGuard_VERSION}")
  target_compile_options(${target} PRIVATE -fno-exceptions -Wall -Wextra
    -Wno-unused-parameter -Wno-missing-field-initializers
    -ffile-prefix-map=${SmemGuard_SOURCE_DIR}=.
    $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
    $<$<BOOL:${SMEMGUARD_ASSERTIONS}>:-UNDEBUG>
    $<$<BOOL:${SMEMGUARD_WERROR}>:-Werror>)
endfunction()
