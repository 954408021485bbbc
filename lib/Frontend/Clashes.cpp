//===- Clashes.cpp - The fix for externs that Clang finds to clash --------===//

#include "Frontend.h"
#include "clang/AST/Attr.h"
#include "clang/Sema/Sema.h"

using namespace clang;
using namespace smemguard;

/// The declaration being refused is in no context yet, but its pattern is.
static const VarDecl *findPattern(const Sema &S, SourceLocation Loc) {
  const auto *Instance = dyn_cast<FunctionDecl>(S.CurContext);
  const FunctionDecl *Pattern =
      Instance ? Instance->getTemplateInstantiationPattern() : nullptr;
  if (!Pattern)
    return nullptr;
  for (const Decl *D : Pattern->decls())
    if (isa<VarDecl>(D) && D->hasAttr<CUDASharedAttr>() &&
        (D->getLocation() == Loc || llvm::any_of(D->attrs(), [&](auto *A) {
           return A->getLocation() == Loc;
         })))
      return cast<VarDecl>(D);
  return nullptr;
}

static bool namesSharedVariable(const Sema &S, const Diagnostic &Error) {
  if (Error.getArgKind(0) != DiagnosticsEngine::ak_declarationname)
    return false;
  return llvm::any_of(
      S.CurContext->getEnclosingNamespaceContext()->lookup(
          DeclarationName::getFromOpaqueInteger(Error.getRawArg(0))),
      [](const Decl *D) { return D->hasAttr<CUDASharedAttr>(); });
}

void smemguard::explainClash(Sema &S, const Diagnostic &Error) {
  SourceLocation Loc = Error.getLocation();
  const VarDecl *Pattern = findPattern(S, Loc);
  if (!Pattern && !namesSharedVariable(S, Error))
    return;
  std::string Text = "extern shared declarations of one name are one variable; "
                     "give each type a name of its own";
  FixItHint Fix;
  if (Pattern) {
    std::string Name = Pattern->getNameAsString();
    Text = "every instantiation shares the one variable '" + Name + "'; ";
    const auto *Array = dyn_cast<IncompleteArrayType>(Pattern->getType());
    if (!Array) {
      Text += "drop 'extern' to give each its own";
    } else if (!Array->getElementType()->isDependentType()) {
      Text += "give it one alignment that suits them all, such as 16";
    } else {
      Text += "declare it as bytes, and cast";
      std::string Type =
          Array->getElementType().getAsString(S.getPrintingPolicy());
      if (!Array->getElementType()->isArrayType())
        Fix = FixItHint::CreateReplacement(
            SourceRange(Pattern->getTypeSpecStartLoc(), Pattern->getEndLoc()),
            "__align__(16) unsigned char " + Name + "_bytes[]; " + Type + " *" +
                Name + " = reinterpret_cast<" + Type + " *>(" + Name +
                "_bytes)");
    }
  }
  DiagnosticsEngine &Diags = S.getDiagnostics();
  Diags.Report(Loc, Diags.getCustomDiagID(DiagnosticsEngine::Note,
                                          "%0 [smemguard-extern-conflict]"))
      << Text << Fix;
}
