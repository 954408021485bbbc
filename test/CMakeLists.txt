find_program(SMEMGUARD_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR})
find_program(SMEMGUARD_PTXAS ptxas HINTS /usr/local/cuda/bin)
find_path(SMEMGUARD_CUTLASS_INCLUDE cutlass/cutlass.h
  HINTS ${PROJECT_BINARY_DIR}/deps/include)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
