//===- Exemptions.cpp - What the user opted out of ------------------------===//

#include "Exemptions.h"
#include "smemguard/IR/Names.h"
#include "smemguard/IR/Unit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using namespace smemguard;

/// The text of a list, less its byte-order mark. Lines that LLVM would take and
/// that can match nothing are named in \p Warnings.
static Expected<std::string> readList(StringRef File,
                                      SmallVectorImpl<std::string> &Warnings) {
  auto Contents = MemoryBuffer::getFile(File);
  if (!Contents)
    return createStringError("can't open file '" + File +
                             "': " + Contents.getError().message());
  StringRef Text = (*Contents)->getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  bool IsOurs = true;
  for (line_iterator Line(MemoryBufferRef(Text, File), /*SkipBlanks=*/true,
                          '#');
       !Line.is_at_eof(); ++Line) {
    StringRef Entry = Line->trim();
    auto [Prefix, Pattern] = Entry.split(':');
    auto Warn = [&](const Twine &Problem) {
      Warnings.push_back(
          (File + ":" + Twine(Line.line_number()) + ": " + Problem).str());
    };
    if (Entry.starts_with("["))
      IsOurs = Entry.contains("smemguard") || Entry == "[*]";
    else if (!IsOurs || Pattern.empty() || Entry.starts_with("#"))
      continue;
    else if (!is_contained({"fun", "src", "global"}, Prefix))
      Warn("unknown prefix '" + Prefix + "'; expected fun, src or global");
    else if (isSpace(Pattern.front()))
      Warn("the pattern '" + Pattern +
           "' starts with a space, and so matches nothing");
  }
  return Text.str();
}

void Exemptions::readLists(ArrayRef<std::string> Files) {
  LLVMContext &Ctx = M.getContext();
  // Each step reads the lists, and only the first speaks of them.
  bool IsFirst = !M.getNamedMetadata(names::Exempt);
  M.getOrInsertNamedMetadata(names::Exempt);
  vfs::InMemoryFileSystem Texts;
  SmallVector<std::string> Warnings;
  std::string Problem;
  for (StringRef File : Files)
    if (Expected<std::string> Text = readList(File, Warnings))
      Texts.addFile(File, 0, MemoryBuffer::getMemBufferCopy(*Text));
    else
      Problem = toString(Text.takeError());
  if (Problem.empty())
    List = SpecialCaseList::create(Files, Texts, Problem);
  if (!IsFirst)
    return;
  for (StringRef Warning : Warnings)
    Ctx.diagnose(DiagnosticInfoGeneric("smemguard: ignore list: " + Warning,
                                       DS_Warning));
  if (!List)
    Ctx.emitError("smemguard: ignore list: " + Problem);
}

Exemptions::Exemptions(Module &M, const Options &Opts)
    : M(M), HasLists(!Opts.IgnoreLists.empty()) {
  readLists(Opts.IgnoreLists);
  for (const MDNode *Scope : M.getNamedMetadata(names::Exempt)->operands())
    Scopes.insert(dyn_cast<DISubprogram>(Scope));
  for (const Function &F : M) {
    const DISubprogram *Scope = F.getSubprogram();
    auto IsListed = [&] {
      std::string Name = sourceName(F);
      return isListed("fun", F.getName()) || isListed("fun", sourceSymbol(F)) ||
             isListed("fun", Name) ||
             isListed("fun", StringRef(Name).split('(').first) ||
             (Scope && isListed("fun", Scope->getName().split('<').first));
    };
    if (F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation) ||
        (HasLists && IsListed())) {
      Functions.insert(&F);
      Scopes.insert(Scope);
    }
  }
}

bool Exemptions::isListed(StringRef Kind, StringRef Name) const {
  return List && List->inSection("smemguard", Kind, Name);
}

void Exemptions::remember() {
  for (Function &F : M)
    if (Functions.contains(&F) && F.getSubprogram())
      M.getOrInsertNamedMetadata(names::Exempt)->addOperand(F.getSubprogram());
}

void Exemptions::forget() {
  if (NamedMDNode *Node = M.getNamedMetadata(names::Exempt))
    Node->eraseFromParent();
}

/// Library code that was inlined belongs to the user's function that called it;
/// the user's own helpers stand for themselves.
bool Exemptions::covers(const Instruction &I) const {
  if (Functions.empty() && Scopes.empty() && !HasLists)
    return false;
  for (const DILocation *Loc = I.getDebugLoc(); Loc;
       Loc = Loc->getInlinedAt()) {
    std::string File = locate(*Loc).File;
    if (Scopes.contains(Loc->getScope()->getSubprogram()) ||
        isListed("src", File))
      return true;
    if (Loc->getInlinedAt() && isUserFile(M, File))
      return false;
  }
  return Functions.contains(I.getFunction()) ||
         (!I.getDebugLoc() && isListed("src", M.getSourceFileName()));
}

bool Exemptions::covers(const SharedVariable &Var) const {
  return isListed("global", Var.Decl.Name);
}
