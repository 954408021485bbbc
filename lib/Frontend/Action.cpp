//===- Action.cpp - The companion's place in a Clang run ------------------===//

#include "Architecture.h"
#include "Frontend.h"
#include "HostMemory.h"
#include "smemguard/IR/Names.h"
#include "smemguard/Support/Options.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace clang;
using namespace smemguard;

static bool generatesCode(const CompilerInstance &CI) {
  using namespace frontend;
  return llvm::is_contained(
      {EmitAssembly, EmitBC, EmitLLVM, EmitLLVMOnly, EmitCodeGenOnly, EmitObj},
      CI.getFrontendOpts().ProgramAction);
}

/// Has Clang attach lines and columns to the IR, as it does for remarks.
static bool trackLocations(CodeGenOptions &Opts) {
  if (Opts.getDebugInfo() != llvm::codegenoptions::NoDebugInfo)
    return false;
  Opts.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  Opts.DebugColumnInfo = true;
  // Otherwise file names lose what they share with the working directory.
  Opts.DebugCompilationDir = ".";
  return true;
}

/// Adds the names that debug locations may have for \p File.
static void addSpellings(const CodeGenOptions &Opts, StringRef File,
                         std::set<std::string> &Names) {
  auto Remap = [&](StringRef Name) {
    SmallString<128> Path(Name);
    for (const auto &[From, To] : llvm::reverse(Opts.DebugPrefixMap))
      if (llvm::sys::path::replace_path_prefix(Path, From, To))
        break;
    return std::string(Path);
  };
  Names.emplace(File);
  std::string Remapped = Remap(File);
  Names.insert(Remapped);
  StringRef Relative = Remapped;
  if (Relative.consume_front(Remap(Opts.DebugCompilationDir) + "/"))
    Names.emplace(Relative);
}

/// `static const char Name[] __attribute__((used)) = Bytes;`
static VarDecl *makeCarrier(ASTContext &Ctx, StringRef Name, StringRef Bytes) {
  QualType Type = Ctx.getStringLiteralArrayType(Ctx.CharTy, Bytes.size());
  auto *Var = VarDecl::Create(Ctx, Ctx.getTranslationUnitDecl(), {}, {},
                              &Ctx.Idents.get(Name), Type,
                              Ctx.getTrivialTypeSourceInfo(Type), SC_Static);
  Var->setInit(StringLiteral::Create(Ctx, Bytes, StringLiteralKind::Ordinary,
                                     /*Pascal=*/false, Type, SourceLocation()));
  Var->addAttr(UsedAttr::CreateImplicit(Ctx));
  Var->addAttr(NoDebugAttr::CreateImplicit(Ctx));
  if (Ctx.getLangOpts().CUDAIsDevice)
    Var->addAttr(CUDADeviceAttr::CreateImplicit(Ctx));
  return Var;
}

static void collectKernels(MangleContext &Mangler, const SourceDecls &Decls,
                           SourceFacts &F) {
  for (const FunctionDecl *Function : Decls.Functions)
    if (Function->hasAttr<CUDAGlobalAttr>()) {
      F.Kernels.push_back({symbolOf(Mangler, *Function)});
      KernelFact &Kernel = F.Kernels.back();
      for (auto [N, Parameter] : llvm::enumerate(Function->parameters())) {
        Kernel.Parameters.push_back(Parameter->getNameAsString());
        if (Parameter->getType()->isRecordType())
          for (const HostField &Field :
               fieldsOf(Mangler.getASTContext(), Parameter->getType()))
            Kernel.Members.push_back({unsigned(N), Field.Offset,
                                      Kernel.Parameters.back() + Field.Path});
      }
    }
}

namespace {

/// Line markers count as files, so preprocessed source gives the same list.
class UserFileTracker : public PPCallbacks {
public:
  explicit UserFileTracker(const SourceManager &SM) : SM(SM) {}

  void FileChanged(SourceLocation Loc, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    // Asking for a place makes Clang count the lines of its file.
    if (SrcMgr::isSystem(Kind) && (Reason == EnterFile || Reason == ExitFile))
      return;
    PresumedLoc Place = SM.getPresumedLoc(Loc);
    if (Place.isInvalid())
      return;
    if (SrcMgr::isSystem(Kind))
      Files.erase(Place.getFilename());
    else
      Files.insert(Place.getFilename());
  }

  std::set<std::string> Files;

private:
  const SourceManager &SM;
};

class FactCollector : public ASTConsumer {
public:
  explicit FactCollector(CompilerInstance &CI)
      : CI(CI), Tracker(new UserFileTracker(CI.getSourceManager())) {
    if (CI.getLangOpts().CUDAIsDevice) {
      Architecture = new ArchitectureTracker(CI.getSourceManager());
      CI.getPreprocessor().addPPCallbacks(
          std::unique_ptr<PPCallbacks>(Architecture));
    }
    CI.getPreprocessor().addPPCallbacks(std::unique_ptr<PPCallbacks>(Tracker));
    // The host side has use for lines only in run-time reports.
    Tracked = (CI.getLangOpts().CUDAIsDevice || Opts.checksBounds()) &&
              trackLocations(CI.getCodeGenOpts());
  }

  void HandleInlineFunctionDefinition(FunctionDecl *F) override {
    shareIfEmpty(*F);
  }

  /// The members of a template's instance have their bodies in its pattern.
  void HandleTagDeclDefinition(TagDecl *D) override {
    if (auto *Class = dyn_cast<CXXRecordDecl>(D);
        Class && Class->getTemplateInstantiationPattern())
      for (CXXMethodDecl *Method : Class->methods())
        shareIfEmpty(*Method);
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    if (CI.getLangOpts().CUDAIsDevice)
      for (Decl *D : Group)
        keepKernelAttributes(*D);
    return true;
  }

  void HandleTranslationUnit(ASTContext &Ctx) override {
    if (CI.getDiagnostics().hasErrorOccurred())
      return;
    bool Relocatable = CI.getLangOpts().GPURelocatableDeviceCode;
    SourceFacts F;
    for (auto [Flag, Holds] :
         {std::pair(UnitFlag::FromClang, true),
          {UnitFlag::Relocatable, Relocatable},
          {UnitFlag::TrackedLocations, Tracked},
          {UnitFlag::NoWarnings, CI.getDiagnostics().getIgnoreAllWarnings()},
          {UnitFlag::WarningsAreErrors,
           CI.getDiagnostics().getWarningsAsErrors()}})
      if (Holds)
        F.Flags.push_back(Flag);

    std::set<std::string> Names;
    for (StringRef File : Tracker->Files)
      addSpellings(CI.getCodeGenOpts(), File, Names);
    F.UserFiles.assign(Names.begin(), Names.end());

    bool Keeps = Opts.sizedExternMode(Relocatable) == SizedExternMode::Keep;
    std::unique_ptr<MangleContext> Mangler(Ctx.createMangleContext());
    SourceDecls Decls = findDecls(Ctx);
    collectDeclarations(*Mangler, Decls, !Keeps, F);
    if (CI.getLangOpts().CUDAIsDevice) {
      collectLaunches(*Mangler, Decls, *Architecture, F);
      collectKernels(*Mangler, Decls, F);
    }
    auto Carry = [&](StringRef Name, StringRef Bytes) {
      CI.getASTConsumer().HandleTopLevelDecl(
          DeclGroupRef(makeCarrier(Ctx, Name, Bytes)));
    };
    Carry(names::FactsCarrier, encodeFacts(std::move(F)));
    if (CI.getLangOpts().CUDAIsDevice && Opts.Parts)
      Carry(names::PartCarrier, collectPartNames(CI, Decls));
  }

private:
  CompilerInstance &CI;
  Options Opts = Options::fromCommandLine();
  /// The preprocessor owns these.
  UserFileTracker *Tracker;
  ArchitectureTracker *Architecture = nullptr;
  bool Tracked;
};

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    filterDiagnostics(CI);
    acceptSpellings(CI);
    if (!generatesCode(CI))
      return std::make_unique<ASTConsumer>();
    return std::make_unique<FactCollector>(CI);
  }
  /// Returning false leaves the compilation as it is without us.
  bool ParseArgs(const CompilerInstance &CI,
                 const std::vector<std::string> &) override {
    return CI.getLangOpts().CUDA && !CI.getLangOpts().HIP;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

} // namespace

static FrontendPluginRegistry::Add<Action>
    Registration("smemguard", "Tells SmemGuard's passes what the AST knows");
