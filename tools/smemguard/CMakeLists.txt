# The tool carries the pages of the checks, so it needs no files beside it.
file(GLOB pages CONFIGURE_DEPENDS ${SmemGuard_SOURCE_DIR}/docs/checks/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(entries "")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  file(READ ${page} text)
  string(APPEND entries ".Case(\"${name}\", R\"page(${text})page\")\n")
endforeach()
file(CONFIGURE OUTPUT Pages.inc CONTENT "@entries@" @ONLY)

add_executable(smemguard Check.cpp Formats.cpp Input.cpp Main.cpp Units.cpp
  Workspace.cpp)
smemguard_use_llvm(smemguard)
target_include_directories(smemguard PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(smemguard PRIVATE SmemGuardCore SmemGuardNvcc LLVM)
set_target_properties(smemguard PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
