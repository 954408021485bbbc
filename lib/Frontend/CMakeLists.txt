# Clang's symbols come from the clang that loads the plugin, and Support's from
# the plugin, so that both see one set of options.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(SmemGuardFrontend MODULE ${sources})
smemguard_use_llvm(SmemGuardFrontend)
target_link_libraries(SmemGuardFrontend PRIVATE SmemGuard)
target_precompile_headers(SmemGuardFrontend PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h>)
set_target_properties(SmemGuardFrontend PROPERTIES PREFIX ""
  INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
