//===- Locations.cpp - Clang's locations and names, and the passes' -------===//

#include "Frontend.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace smemguard;

SourceLoc smemguard::locate(const SourceManager &SM, SourceLocation Loc) {
  PresumedLoc Place = SM.getPresumedLoc(SM.getFileLoc(Loc));
  if (Place.isInvalid())
    return {};
  return {Place.getFilename(), Place.getLine(), Place.getColumn()};
}

SourceLocation smemguard::findPlace(const SourceManager &SM,
                                    const SourceLoc &Loc) {
  OptionalFileEntryRef File = SM.getFileManager().getOptionalFileRef(Loc.File);
  if (!Loc || !File)
    return {};
  SourceLocation Found =
      SM.translateFileLineCol(*File, Loc.Line, std::max(Loc.Column, 1U));
  // A #line directive may stand between the two.
  return locate(SM, Found).Line == Loc.Line ? Found : SourceLocation();
}

Edit smemguard::makeEdit(const ASTContext &Ctx, CharSourceRange Range,
                         std::string Text) {
  const SourceManager &SM = Ctx.getSourceManager();
  Range = Lexer::makeFileCharRange(Range, SM, Ctx.getLangOpts());
  if (Range.isInvalid())
    return {};
  SourceLoc Begin = locate(SM, Range.getBegin());
  SourceLoc End = locate(SM, Range.getEnd());
  if (Begin.Line != End.Line)
    return {};
  return {Begin, End.Column - Begin.Column, std::move(Text)};
}

std::string smemguard::symbolOf(MangleContext &Mangler, const NamedDecl &D) {
  if (!Mangler.shouldMangleDeclName(&D))
    return D.getNameAsString();
  GlobalDecl Global;
  if (const auto *Var = dyn_cast<VarDecl>(&D))
    Global = Var;
  else if (!isa<CXXConstructorDecl, CXXDestructorDecl>(D))
    Global = cast<FunctionDecl>(&D);
  else
    return "";
  std::string Symbol;
  llvm::raw_string_ostream OS(Symbol);
  Mangler.mangleName(Global, OS);
  return StringRef(Symbol).contains("$_") ? "" : Symbol;
}
