# Everything that needs LLVM alone; the plugin and the tool both hold it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  IR/*.cpp Support/*.cpp Analysis/*.cpp Checkers/*.cpp Transforms/*.cpp
  Instrumentation/*.cpp Passes/*.cpp Report/*.cpp)
add_library(SmemGuardCore OBJECT ${sources})
smemguard_use_llvm(SmemGuardCore)
target_include_directories(SmemGuardCore PRIVATE .)
target_precompile_headers(SmemGuardCore PRIVATE
  <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/IntrinsicsNVPTX.h> <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>)
add_subdirectory(Runtime)

# LLVM's symbols come from the clang or opt that loads the plugin.
add_library(SmemGuard SHARED Plugin/Plugin.cpp)
smemguard_use_llvm(SmemGuard)
target_link_libraries(SmemGuard PRIVATE SmemGuardCore ${CMAKE_DL_LIBS})
set_target_properties(SmemGuard PROPERTIES PREFIX "")
add_subdirectory(Frontend)
