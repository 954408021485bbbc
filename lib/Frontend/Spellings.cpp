//===- Spellings.cpp - Tokens that nvcc takes and Clang does not ----------===//
//
// nvcc takes the name of a register in inline PTX after one percent sign, and
// `alignas` in the middle of a shared variable's specifiers or after its
// brackets.
//
//===----------------------------------------------------------------------===//

#include "Frontend.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

/// \p Text with a second percent sign before each name of a register.
static std::string doublePercents(StringRef Text) {
  std::string Result;
  for (StringRef Rest = Text; !Rest.empty();) {
    if (Rest.consume_front("%%")) {
      Result += "%%";
      continue;
    }
    // One letter and a digit are an operand with a modifier.
    if (Rest.size() > 2 && Rest.front() == '%' && llvm::isAlpha(Rest[1]) &&
        llvm::isAlpha(Rest[2]))
      Result += '%';
    Result += Rest.front();
    Rest = Rest.drop_front();
  }
  return Result;
}

namespace {
/// Turns `a[] alignas(X)`, where Clang would align the type, into
/// `a[] __attribute__((aligned(X)))`, with `alignof(X)` if X is a type.
class TrailingAlignment {
public:
  explicit TrailingAlignment(CompilerInstance &CI) : CI(CI) {}

  void start(Token &Keyword) {
    Keyword = make(tok::kw___attribute, Keyword);
    Token Name = make(tok::identifier, Keyword);
    Name.setIdentifierInfo(CI.getPreprocessor().getIdentifierInfo("aligned"));
    Token Open = make(tok::l_paren, Keyword);
    insert({Open, Open, Name});
    Depth = Seen = 0, Opened = 2;
  }

  void follow(Token &Tok) {
    if (!Opened)
      return;
    Depth += Tok.is(tok::l_paren) - Tok.is(tok::r_paren);
    if (++Seen == 2 && isType(Tok)) {
      insert({make(tok::l_paren, Tok), Tok});
      Tok = make(tok::kw_alignof, Tok);
      ++Opened;
    }
    if (!Depth)
      insert(SmallVector<Token>(std::exchange(Opened, 0),
                                make(tok::r_paren, Tok)));
  }

private:
  Token make(tok::TokenKind Kind, const Token &At) const {
    Token Made;
    Made.startToken();
    Made.setKind(Kind);
    Made.setLocation(At.getLocation());
    if (const char *Keyword = tok::getKeywordSpelling(Kind))
      Made.setIdentifierInfo(CI.getPreprocessor().getIdentifierInfo(Keyword));
    return Made;
  }
  void insert(ArrayRef<Token> Tokens) {
    for (const Token &Tok : reverse(Tokens))
      CI.getPreprocessor().EnterToken(Tok, /*IsReinject=*/true);
  }
  bool isType(const Token &Tok) const {
    Sema &S = CI.getSema();
    return Tok.is(tok::identifier)
               ? bool(S.getTypeName(*Tok.getIdentifierInfo(), Tok.getLocation(),
                                    S.getCurScope()))
               : Tok.isSimpleTypeSpecifier(S.getLangOpts());
  }

  CompilerInstance &CI;
  /// The source's parentheses that are open, and those that were added.
  int Depth = 0, Opened = 0;
  int Seen = 0;
};

/// Sees each token before the parser does.
struct Respeller {
  CompilerInstance &CI;
  Preprocessor &PP = CI.getPreprocessor();
  TrailingAlignment Trailing{CI};
  const IdentifierInfo *Shared = PP.getIdentifierInfo("shared");
  bool InAsm = false, InShared = false;
  tok::TokenKind Previous = tok::unknown;

  /// This runs for every token of every header, so it has to be quick.
  void operator()(const Token &Seen) {
    auto &Tok = const_cast<Token &>(Seen);
    if (InAsm || InShared || Tok.is(tok::kw_alignas))
      respell(Tok);
    if (Tok.is(tok::kw_asm))
      InAsm = true;
    else if (Previous == tok::l_paren && Tok.is(tok::identifier))
      InShared |= Tok.getIdentifierInfo() == Shared;
    Previous = Tok.getKind();
  }

  bool namesRegister(const Token &Literal) const {
    std::string Text = PP.getSpelling(Literal);
    return doublePercents(Text) != Text;
  }

  /// Reads on to the end of the template. If no colon follows, Clang takes the
  /// text as it is.
  void respellTemplate(Token &First) {
    InAsm = false;
    SmallVector<Token> Ahead;
    do
      PP.Lex(Ahead.emplace_back());
    while (Ahead.back().is(tok::string_literal));
    if (Ahead.back().isOneOf(tok::colon, tok::coloncolon))
      for (Token &Literal : llvm::concat<Token>(
               MutableArrayRef(First), MutableArrayRef(Ahead).drop_back()))
        PP.CreateString(doublePercents(PP.getSpelling(Literal)), Literal,
                        Literal.getLocation(), Literal.getLocation());
    for (const Token &Tok : reverse(Ahead))
      PP.EnterToken(Tok, /*IsReinject=*/true);
  }

  LLVM_ATTRIBUTE_NOINLINE void respell(Token &Tok) {
    if (Tok.isOneOf(tok::semi, tok::colon, tok::coloncolon))
      InAsm = false;
    if (Tok.isOneOf(tok::semi, tok::l_brace))
      InShared = false;
    if (InAsm && Tok.is(tok::string_literal) && namesRegister(Tok))
      respellTemplate(Tok);
    Trailing.follow(Tok);
    if (Tok.isNot(tok::kw_alignas))
      return;
    if (InShared && Previous == tok::r_square && CI.hasSema())
      return Trailing.start(Tok);
    // C's spelling may stand among the specifiers.
    if (Previous == tok::kw_extern || Previous == tok::kw_static ||
        (InShared &&
         !llvm::is_contained({tok::identifier, tok::r_square, tok::kw_struct,
                              tok::kw_class, tok::kw_union},
                             Previous))) {
      Tok.setKind(tok::kw__Alignas);
      Tok.setIdentifierInfo(PP.getIdentifierInfo("_Alignas"));
    }
  }
};
} // namespace

void smemguard::acceptSpellings(CompilerInstance &CI) {
  CI.getPreprocessor().setTokenWatcher(Respeller{CI});
}
