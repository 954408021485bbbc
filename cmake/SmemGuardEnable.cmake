# Adds a rule that fills in a template whenever the plugin changes. Further
# arguments are -D definitions for it.
function(smemguard_stamp template output)
  cmake_path(ABSOLUTE_PATH template)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${template} -DOUTPUT=${output} ${ARGN}
      -DPLUGIN=$<TARGET_FILE:SmemGuard::SmemGuard>
      -DFRONTEND=$<TARGET_FILE:SmemGuard::SmemGuardFrontend>
      -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Stamp.cmake
    DEPENDS ${template} $<TARGET_FILE:SmemGuard::SmemGuard>
      $<TARGET_FILE:SmemGuard::SmemGuardFrontend>
    VERBATIM)
endfunction()

# smemguard_enable(<target> [BOUNDS] [STRICT] [PARTS] [RACES] [UNINIT]
#                  [RECOVER])
#
# Compiles the target's CUDA sources with the plugin. Each other word implies
# BOUNDS.
function(smemguard_enable target)
  set(switches PARTS RACES UNINIT RECOVER)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BOUNDS;STRICT;${switches}" "" "")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "smemguard_enable: unknown argument "
      "'${arg_UNPARSED_ARGUMENTS}'; expected BOUNDS, STRICT, PARTS, RACES, "
      "UNINIT or RECOVER")
  endif()
  get_target_property(major SmemGuard::SmemGuard SMEMGUARD_LLVM_MAJOR)
  if(NOT "${CMAKE_CUDA_COMPILER_ID} ${CMAKE_CUDA_COMPILER_VERSION}"
      MATCHES "^Clang ${major}\\.")
    message(FATAL_ERROR "smemguard_enable: the CUDA compiler is "
      "'${CMAKE_CUDA_COMPILER}', not Clang ${major}. Enable the CUDA language, "
      "in a new build folder, with -DCMAKE_CUDA_COMPILER=clang++-${major}.")
  endif()

  set(stamp ${CMAKE_BINARY_DIR}/SmemGuardStamp.h)
  if(NOT TARGET smemguard-stamp)
    smemguard_stamp(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Stamp.h.in ${stamp})
    add_custom_target(smemguard-stamp DEPENDS ${stamp})
  endif()
  add_dependencies(${target} smemguard-stamp)

  set(flags -fpass-plugin=$<TARGET_FILE:SmemGuard::SmemGuard> -include${stamp}
    -Wno-unknown-cuda-version)
  if(arg_STRICT)
    list(APPEND flags -mllvm=-smemguard-bounds=strict)
  elseif(arg_BOUNDS)
    list(APPEND flags -mllvm=-smemguard-bounds)
  endif()
  foreach(switch IN LISTS switches)
    if(arg_${switch})
      string(TOLOWER ${switch} name)
      list(APPEND flags -mllvm=-smemguard-${name})
    endif()
  endforeach()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
endfunction()
