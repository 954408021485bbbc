//===- Frontend.h - The parts of the frontend companion ---------*- C++ -*-===//

#ifndef SMEMGUARD_FRONTEND_FRONTEND_H
#define SMEMGUARD_FRONTEND_FRONTEND_H

#include "smemguard/Support/Facts.h"
#include "clang/Basic/SourceLocation.h"

namespace clang {
class ASTContext;
class DiagnosticsEngine;
class MangleContext;
class NamedDecl;
} // namespace clang

namespace smemguard {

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
void filterDiagnostics(clang::DiagnosticsEngine &Diags);

/// Adds the shared variables and the user's per-thread arrays to \p F. With
/// \p MovesExterns, refuses a name that is used both with and without a size.
void collectDeclarations(clang::MangleContext &Mangler, bool MovesExterns,
                         Facts &F);

} // namespace smemguard

#endif
