//===- RegisterNames.cpp - %laneid in inline PTX --------------------------===//
//
// nvcc takes the name of a register after one percent sign, and Clang only
// after two.
//
//===----------------------------------------------------------------------===//

#include "Frontend.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

/// \p Text with a second percent sign before each name of a register, if it
/// also refers to an operand. Without operands, Clang takes the text as it is.
static std::string doublePercents(StringRef Text) {
  std::string Result;
  bool HasOperand = false;
  for (StringRef Rest = Text; !Rest.empty(); Rest = Rest.drop_front()) {
    if (Rest.consume_front("%%")) {
      Result += "%%";
      if (Rest.empty())
        break;
    }
    if (Rest.size() > 2 && Rest.front() == '%') {
      HasOperand |= llvm::isDigit(Rest[1]);
      // One letter and a digit are an operand with a modifier.
      if (llvm::isAlpha(Rest[1]) && llvm::isAlpha(Rest[2]))
        Result += '%';
    }
    Result += Rest.front();
  }
  return HasOperand ? Result : Text.str();
}

void smemguard::acceptRegisterNames(Preprocessor &PP) {
  PP.setTokenWatcher([&PP, InAsm = false](const Token &Tok) mutable {
    InAsm = Tok.is(tok::kw_asm) ||
            (InAsm && !Tok.isOneOf(tok::semi, tok::colon, tok::coloncolon));
    if (!InAsm || !Tok.is(tok::string_literal))
      return;
    std::string Old = PP.getSpelling(Tok), New = doublePercents(Old);
    // The parser has yet to see the token.
    if (New != Old)
      PP.CreateString(New, const_cast<Token &>(Tok), Tok.getLocation(),
                      Tok.getLocation());
  });
}
