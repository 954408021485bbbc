//===- Frontend.h - The parts of the frontend companion ---------*- C++ -*-===//

#ifndef SMEMGUARD_FRONTEND_FRONTEND_H
#define SMEMGUARD_FRONTEND_FRONTEND_H

#include "smemguard/IR/SourceFacts.h"
#include "clang/Basic/SourceLocation.h"

namespace clang {
class ASTContext;
class CompilerInstance;
class Decl;
class Diagnostic;
class FunctionDecl;
class MangleContext;
class NamedDecl;
class QualType;
class Sema;
class Stmt;
class VarDecl;
} // namespace clang

namespace smemguard {

class ArchitectureTracker;

/// The place that debug locations would give for \p Loc.
SourceLoc locate(const clang::SourceManager &SM, clang::SourceLocation Loc);
/// The way back; invalid if no file that Clang read has such a place.
clang::SourceLocation findPlace(const clang::SourceManager &SM,
                                const SourceLoc &Loc);
/// None if \p Range is inside a macro or spans lines.
Edit makeEdit(const clang::ASTContext &Ctx, clang::CharSourceRange Range,
              std::string Text);
/// Empty if code generation might number its anonymous parts otherwise.
std::string symbolOf(clang::MangleContext &Mangler, const clang::NamedDecl &D);

/// Lets sized externs through, adds the fix to Clang's errors about externs
/// that clash, and shows the passes' findings, until the source file ends.
void filterDiagnostics(clang::CompilerInstance &CI);

/// If the shared variable at \p Loc, which Clang is about to refuse, is one
/// that nvcc takes, gives it nvcc's meaning and returns true.
bool skipSharedConstructor(clang::Sema &S, clang::SourceLocation Loc);

/// Lets a constructor or destructor that does nothing serve a shared variable.
void shareIfEmpty(clang::FunctionDecl &F);

/// Takes `%laneid` for `%%laneid`, and `extern __shared__ alignas(16)`.
void acceptSpellings(clang::CompilerInstance &CI);

/// Must see each top-level declaration of the device side before code is made.
void keepKernelAttributes(clang::Decl &D);

/// Adds the fix to \p Error, a clash of declarations, if they are shared.
void explainClash(clang::Sema &S, const clang::Diagnostic &Error);

/// With templates' instances in place of their patterns.
struct SourceDecls {
  std::vector<const clang::VarDecl *> Variables;
  /// Those with bodies.
  std::vector<const clang::FunctionDecl *> Functions;
};
SourceDecls findDecls(const clang::ASTContext &Ctx);

/// Whether \p Test holds of \p Root or of any statement or expression under it.
bool anyPart(const clang::Stmt *Root,
             llvm::function_ref<bool(const clang::Stmt &)> Test);

/// Whether \p S only reads the variable, or the member of one, right under it.
bool onlyReads(const clang::Stmt &S);

/// Fills in what \p Fact says of its \p Type.
void describeType(const clang::ASTContext &Ctx, clang::QualType Type,
                  VariableFact &Fact);

/// Adds the shared variables and the user's per-thread arrays to \p F. With
/// \p MovesExterns, refuses a name that is used both with and without a size.
void collectDeclarations(clang::MangleContext &Mangler,
                         const SourceDecls &Decls, bool MovesExterns,
                         SourceFacts &F);
/// The encoded PartFacts of the user's device functions.
std::string collectPartNames(clang::CompilerInstance &CI,
                             const SourceDecls &Decls);
/// Adds the launches in the user's files to \p F.
void collectLaunches(clang::MangleContext &Mangler, const SourceDecls &Decls,
                     ArchitectureTracker &Architecture, SourceFacts &F);

} // namespace smemguard

#endif
