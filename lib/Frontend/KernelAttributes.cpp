//===- KernelAttributes.cpp - __cluster_dims__ and __maxnreg__ ------------===//
//
// Clang 22 drops both for NVPTX. They reach the IR in the name of the kernel's
// section, which PTX has no use for, and importFacts makes attributes of that.
// The same route tells the backend that a kernel of another unit is a kernel.
//
//===----------------------------------------------------------------------===//

#include "Frontend.h"
#include "smemguard/IR/Names.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace smemguard;

namespace {
struct MaxRegisters : ParsedAttrInfo {
  MaxRegisters() {
    static constexpr Spelling Names[] = {{ParsedAttr::AS_GNU, "maxnreg"}};
    Spellings = Names;
    NumArgs = 1;
  }

  /// A plugin cannot add a kind of attribute. This one is instantiated with its
  /// template, and means nothing to the code generator for NVPTX.
  AttrHandling handleDeclAttribute(Sema &S, Decl *D,
                                   const ParsedAttr &A) const override {
    if (!isa<FunctionDecl>(D) || A.getNumArgs() != 1)
      return NotHandled;
    Expr *Count = A.isArgExpr(0) ? A.getArgAsExpr(0) : nullptr;
    if (!Count || (!Count->isValueDependent() &&
                   !Count->isIntegerConstantExpr(S.Context))) {
      S.Diag(A.getLoc(), diag::err_attribute_argument_type)
          << A << AANT_ArgumentIntegerConstant;
      return AttributeNotApplied;
    }
    D->addAttr(AMDGPUWavesPerEUAttr::CreateImplicit(S.Context, Count, nullptr,
                                                    A.getRange()));
    return AttributeApplied;
  }
};
} // namespace

static ParsedAttrInfoRegistry::Add<MaxRegisters>
    Registration("smemguard-maxnreg", "nvcc's __maxnreg__");

void smemguard::keepKernelAttributes(Decl &D) {
  if (isa<NamespaceDecl, LinkageSpecDecl>(D))
    for (Decl *Inner : cast<DeclContext>(D).decls())
      keepKernelAttributes(*Inner);
  auto *Kernel = dyn_cast<FunctionDecl>(&D);
  if (!Kernel || !Kernel->hasAttr<CUDAGlobalAttr>() || Kernel->isTemplated() ||
      Kernel->isInvalidDecl())
    return;
  ASTContext &Ctx = D.getASTContext();
  bool MayBeElsewhere = !Kernel->doesThisDeclarationHaveABody();
  if (MayBeElsewhere && !Ctx.getLangOpts().GPURelocatableDeviceCode)
    return;
  auto Number = [&](const Expr *E) {
    return llvm::utostr(E ? E->EvaluateKnownConstInt(Ctx).getZExtValue() : 1);
  };
  std::string Text;
  if (const auto *Dims = D.getAttr<CUDAClusterDimsAttr>())
    Text += " nvvm.cluster_dim=" + Number(Dims->getX()) + "," +
            Number(Dims->getY()) + "," + Number(Dims->getZ());
  if (const auto *Registers = D.getAttr<AMDGPUWavesPerEUAttr>())
    Text += " nvvm.maxnreg=" + Number(Registers->getMin());
  if (Text.empty() && !MayBeElsewhere)
    return;
  D.dropAttr<SectionAttr>();
  D.addAttr(
      SectionAttr::CreateImplicit(Ctx, names::KernelAttributes.str() + Text));
}
