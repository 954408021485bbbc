//===- DiagnosticFilter.cpp - Between Clang's diagnostics and the user ----===//
//
// Clang refuses `extern __shared__ float a[100]` by giving an error instead of
// the attribute. Taking back that error and adding the attribute accepts just
// that declaration, however late it is parsed, and no language option changes.
//
//===----------------------------------------------------------------------===//

#include "Frontend.h"
#include "smemguard/Support/Diagnostics.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace clang;
using namespace smemguard;

/// The variable that a diagnostic is about, if its arguments name one.
static VarDecl *subjectOf(const Diagnostic &Info) {
  for (unsigned I = 0; I != Info.getNumArgs(); ++I)
    if (Info.getArgKind(I) == DiagnosticsEngine::ak_nameddecl)
      return dyn_cast<VarDecl>(
          // NOLINTNEXTLINE(performance-no-int-to-ptr): Clang stores it so.
          reinterpret_cast<NamedDecl *>(Info.getRawArg(I)));
  return nullptr;
}

static void makeShared(VarDecl &Var, SourceLocation Attribute) {
  ASTContext &Ctx = Var.getASTContext();
  Var.addAttr(CUDASharedAttr::Create(Ctx, Attribute));
  // Clang would go on to refuse address_space(3), which only says so again.
  if (Var.getType().getAddressSpace() !=
      getLangASFromTargetAS(llvm::NVPTXAS::ADDRESS_SPACE_SHARED))
    return;
  Qualifiers Rest;
  QualType Plain =
      Ctx.getUnqualifiedArrayType(Var.getType().getCanonicalType(), Rest);
  Rest.removeAddressSpace();
  Var.setType(Ctx.getQualifiedType(Plain, Rest));
  Var.setTypeSourceInfo(
      Ctx.getTrivialTypeSourceInfo(Var.getType(), Var.getLocation()));
}

static bool showFinding(DiagnosticsEngine &Diags, Severity Level,
                        const Message &Text) {
  const SourceManager &SM = Diags.getSourceManager();
  SourceLocation Loc = findPlace(SM, Text.Loc);
  if (Loc.isInvalid())
    return false;
  DiagnosticBuilder Report =
      Diags.Report(Loc, Diags.getCustomDiagID(Level == Severity::Error
                                                  ? DiagnosticsEngine::Error
                                              : Level == Severity::Warning
                                                  ? DiagnosticsEngine::Warning
                                                  : DiagnosticsEngine::Note,
                                              "%0"));
  Report << Text.Text;
  if (SourceLocation Begin = findPlace(SM, Text.Fix.Loc); Begin.isValid())
    Report << FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(Begin,
                                      Begin.getLocWithOffset(Text.Fix.Length)),
        Text.Fix.Text);
  return true;
}

namespace {

class Filter : public DiagnosticConsumer {
public:
  explicit Filter(CompilerInstance &CI)
      : CI(CI), Diags(CI.getDiagnostics()), Next(*Diags.getClient()),
        Owned(Diags.takeClient()) {
    copyCounts();
  }

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level != DiagnosticsEngine::Note) {
      Dropping = excuse(Info);
      if (Dropping && Level >= DiagnosticsEngine::Error)
        takeBackError();
    }
    if (!Dropping)
      Next.HandleDiagnostic(Level, Info);
    if (Info.getID() == diag::err_redeclaration_different_type ||
        Info.getID() == diag::err_alignas_mismatch)
      explainClash(CI.getSema(), Info);
    copyCounts();
  }
  void BeginSourceFile(const LangOptions &Opts,
                       const Preprocessor *PP) override {
    Next.BeginSourceFile(Opts, PP);
  }
  void EndSourceFile() override {
    setMessageSink(nullptr);
    Next.EndSourceFile();
    copyCounts();
  }
  void finish() override {
    Next.finish();
    copyCounts();
  }

private:
  /// Whether \p Info objects to a shared variable that nvcc takes.
  bool excuse(const Diagnostic &Info) {
    if (Info.getID() == diag::err_shared_var_init)
      return skipSharedConstructor(CI.getSema(), Info.getLocation());
    if (Info.getID() == diag::err_cuda_extern_shared) {
      makeShared(*subjectOf(Info), Info.getLocation());
      return true;
    }
    if (Info.getID() != diag::warn_undefined_internal &&
        Info.getID() != diag::ext_undefined_internal_type &&
        Info.getID() != diag::err_undefined_internal_type)
      return false;
    const VarDecl *Var = subjectOf(Info);
    return Var && Var->hasAttr<CUDASharedAttr>();
  }

  /// The engine has counted the error already. After a real one the compilation
  /// fails whatever the count.
  void takeBackError() {
    if (Diags.getNumErrors() > 1)
      return;
    unsigned Warnings = Diags.getNumWarnings();
    Diags.Reset(/*soft=*/true);
    Diags.setNumWarnings(Warnings);
  }

  /// The exit status and "1 error generated" come from the outermost consumer.
  void copyCounts() {
    NumWarnings = Next.getNumWarnings();
    NumErrors = Next.getNumErrors();
  }

  CompilerInstance &CI;
  DiagnosticsEngine &Diags;
  DiagnosticConsumer &Next;
  std::unique_ptr<DiagnosticConsumer> Owned;
  bool Dropping = false;
};

} // namespace

void smemguard::filterDiagnostics(CompilerInstance &CI) {
  DiagnosticsEngine &Diags = CI.getDiagnostics();
  Diags.setClient(new Filter(CI));
  setMessageSink([&Diags](Severity Level, const Message &Text) {
    return showFinding(Diags, Level, Text);
  });
}
