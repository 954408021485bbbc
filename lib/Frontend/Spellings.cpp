//===- Spellings.cpp - Tokens that nvcc takes and Clang does not ----------===//
//
// nvcc takes the name of a register in inline PTX after one percent sign, and
// `alignas` in the middle of a shared variable's specifiers.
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
  for (StringRef Rest = Text; !Rest.empty();) {
    if (Rest.consume_front("%%")) {
      Result += "%%";
      continue;
    }
    if (Rest.size() > 2 && Rest.front() == '%') {
      HasOperand |= llvm::isDigit(Rest[1]);
      // One letter and a digit are an operand with a modifier.
      if (llvm::isAlpha(Rest[1]) && llvm::isAlpha(Rest[2]))
        Result += '%';
    }
    Result += Rest.front();
    Rest = Rest.drop_front();
  }
  return HasOperand ? Result : Text.str();
}

namespace {
/// Sees each token before the parser does.
struct Respeller {
  Preprocessor &PP;
  bool InAsm = false, InShared = false;
  Token Previous = {};

  void operator()(const Token &Seen) {
    auto &Tok = const_cast<Token &>(Seen);
    if (Tok.isOneOf(tok::semi, tok::colon, tok::coloncolon))
      InAsm = false;
    if (Tok.isOneOf(tok::semi, tok::l_brace))
      InShared = false;
    InAsm |= Tok.is(tok::kw_asm);
    InShared |= Previous.is(tok::l_paren) && Tok.is(tok::identifier) &&
                Tok.getIdentifierInfo()->isStr("shared");

    if (InAsm && Tok.is(tok::string_literal))
      if (std::string Old = PP.getSpelling(Tok), New = doublePercents(Old);
          New != Old)
        PP.CreateString(New, Tok, Tok.getLocation(), Tok.getLocation());
    // C's spelling may stand among the specifiers.
    if (Tok.is(tok::kw_alignas) &&
        (Previous.isOneOf(tok::kw_extern, tok::kw_static) ||
         (InShared &&
          !Previous.isOneOf(tok::identifier, tok::r_square, tok::kw_struct,
                            tok::kw_class, tok::kw_union)))) {
      Tok.setKind(tok::kw__Alignas);
      Tok.setIdentifierInfo(PP.getIdentifierInfo("_Alignas"));
    }
    Previous = Tok;
  }
};
} // namespace

void smemguard::acceptSpellings(Preprocessor &PP) {
  PP.setTokenWatcher(Respeller{PP});
}
