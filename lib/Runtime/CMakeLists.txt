# The runtimes are built to bitcode, and the plugin carries that in itself.

# Builds the sources as one module, and defines smemguard::<name>Bitcode().
function(smemguard_embed_runtime name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FLAGS")
  list(TRANSFORM arg_SOURCES REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" includes ${arg_SOURCES})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${includes}")
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/${name}Bitcode.cpp)
  add_custom_command(OUTPUT ${embedded}
    COMMAND ${SMEMGUARD_CLANGXX} -std=c++17 -Os -fno-exceptions -fno-rtti
      -fno-ident -Wall -Wextra -Wno-missing-field-initializers
      "$<$<BOOL:${SMEMGUARD_WERROR}>:-Werror>" ${arg_FLAGS}
      -I${SmemGuard_SOURCE_DIR}/include -I${CMAKE_CURRENT_SOURCE_DIR}
      -MD -MF ${name}.d -MT ${embedded} -emit-llvm -c ${name}.cpp -o ${name}.bc
    COMMAND ${CMAKE_COMMAND} -DNAME=${name}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
    DEPENDS Embed.cmake ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp
    DEPFILE ${name}.d
    BYPRODUCTS ${name}.bc
    COMMENT "Building the ${name} runtime"
    VERBATIM COMMAND_EXPAND_LISTS)
  add_custom_target(smemguard-${name}-runtime DEPENDS ${embedded})
  add_dependencies(SmemGuardCore smemguard-${name}-runtime)
  target_sources(SmemGuardCore PRIVATE ${embedded})
  set_source_files_properties(${embedded} TARGET_DIRECTORY SmemGuardCore
    PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endfunction()

set(device_flags --target=nvptx64-nvidia-cuda -march=sm_75 -nogpulib
  -ffreestanding -nostdlibinc -Wno-unknown-cuda-version)
smemguard_embed_runtime(device SOURCES device/Report.cpp
  FLAGS ${device_flags} -fno-convergent-functions)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  device/shadow/*.cpp)
smemguard_embed_runtime(shadow SOURCES ${sources}
  FLAGS ${device_flags} -O2 -fno-unroll-loops)

# The host runtime is in two halves, so that a unit without bounds checks does
# not pay to compile the reports.
set(host_flags -fPIC -fno-stack-protector -fno-threadsafe-statics -nostdinc++
  -U_FORTIFY_SOURCE -Xclang -mno-constructor-aliases)
foreach(half launch report)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    host/${half}/*.cpp)
  smemguard_embed_runtime(${half} FLAGS ${host_flags} SOURCES ${sources})
endforeach()
