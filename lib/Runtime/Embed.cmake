# Turns ${NAME}.bc into ${NAME}Bitcode.cpp.
file(READ ${NAME}.bc hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE ${NAME}Bitcode.cpp "#include <string_view>
alignas(4) static const unsigned char Bytes[] = {${bytes}};
namespace smemguard {
std::string_view ${NAME}Bitcode() {
  return {reinterpret_cast<const char *>(Bytes), sizeof Bytes};
}
}
")
