//===- Verifier.h - What the compile-time checks share ----------*- C++ -*-===//

#ifndef SMEMGUARD_CHECKERS_VERIFIER_H
#define SMEMGUARD_CHECKERS_VERIFIER_H

#include "smemguard/Analysis/Analyses.h"
#include "smemguard/Analysis/Interpreter/Interpreter.h"
#include "smemguard/Checkers/Need.h"
#include "smemguard/Support/Diagnostics.h"
#include "smemguard/Support/Target.h"
#include "llvm/ADT/StringMap.h"

namespace smemguard {

/// How a variable is used, wherever its address can be followed.
struct Usage {
  bool Read = false, Written = false;
  /// If set, the others may be wrongly clear.
  bool Escapes = false;
};
Usage usageOf(llvm::GlobalVariable &GV);

/// A function that threads start in: a kernel, or one that only other units
/// call.
struct Root {
  llvm::Function &F;
  Reach Reached;
  /// Empty if no launch is in sight.
  llvm::SmallVector<const LaunchFact *, 2> Launches;

  llvm::SmallVector<const SharedVariable *, 2>
  variables(SharedVariable::Kind K) const;
};

struct Verifier {
  Verifier(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
           const Options &Opts, Diagnostics &Diags, SourceFacts Facts);

  /// Runs the checks that need a legal module.
  void checkUses();
  bool hasBarrier(const Root &R) const;
  /// A compile gives \p C only the first few instances of a template.
  bool isWorthAnother(Check C, const SourceLoc &Loc);

  /// Every declaration that Clang saw of \p Var.
  llvm::ArrayRef<const VariableFact *>
  declarationsOf(const SharedVariable &Var) const;
  /// Whether sized externs are left for other units to define.
  bool keepsExterns() const;

  llvm::Module &M;
  const Options &Opts;
  Diagnostics &Diags;
  const SourceFacts Source;
  const SharedVariables &Vars;
  const Reachability &Calls;
  Interpreter Threads;
  std::vector<Root> Roots;
  /// The most instructions that one thread is followed for.
  uint64_t ThreadSteps;
  /// What the unit has left for launches by formula, for comparing threads
  /// with each other, and for making sure of what that seems to show.
  uint64_t FormulaSteps, TraceSteps, SuspectSteps;
  NeedFinder Needs;
  /// The kernels with a bad access, from which other faults would only follow.
  llvm::DenseSet<const llvm::Function *> Faulty;

private:
  void findRoots();
  llvm::DenseSet<const llvm::Function *> WithBarrier;
  std::map<std::pair<Check, std::string>, unsigned> Instances;
  llvm::StringMap<llvm::SmallVector<const VariableFact *, 1>> Declarations;
};

/// What PTX cannot express.
void checkLegality(Verifier &V);
void checkInitializer(const llvm::GlobalVariable &GV,
                      const SharedVariables &Vars, Diagnostics &Diags);
void checkStaticSize(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                     Diagnostics &Diags);
void checkDeclarations(Verifier &V);
void checkNeverRead(Verifier &V);
void checkAliasing(Verifier &V, const Root &R);
void checkPointerPairs(Verifier &V, const Root &R, const Thread &T);
void checkUnsharedArrays(Verifier &V);
void checkAccesses(Verifier &V, const Root &R);
void checkLaunchLimits(Verifier &V);
/// Reports the short launches that a formula can be given for, and returns what
/// else it finds.
std::vector<Finding> checkFormulas(Verifier &V, const Root &R);
/// Races, divergent barriers and unwritten reads.
void checkThreads(Verifier &V);

/// The first thread of \p Launch, or of any launch if that is null.
Thread firstThread(const LaunchFact *Launch);
/// The threads that a block is certain to have, in each dimension.
std::array<uint64_t, 3> shapeOf(const Dim3 &Size);
/// The \p Nth thread of the block that \p T is in.
Thread nthThread(Thread T, uint64_t N);

/// "(32,8,?)".
std::string triple(const Dim3 &D);
/// "bytes 8..11 (element 2)".
std::string rangeText(const SharedVariable &Var, int64_t First, uint64_t Bytes);
/// "'tile'".
std::string quoted(const SharedVariable &Var);
/// "'scan<int>'", without its parameters.
std::string quoted(const llvm::Function &F);
/// "sm_90", or "any GPU".
std::string nameOf(const Architecture &Arch);
/// "400 bytes (100 elements of 'float')".
std::string sizeText(uint64_t Bytes, const Declaration &Decl);
/// "1 thread", "2 threads".
std::string counted(uint64_t N, llvm::StringRef Noun);
/// Names the call that \p Launch has its sizes from, if there is one.
void noteCaller(Finding &F, const LaunchFact &Launch);
/// The innermost place in the user's own files that leads to \p I.
SourceLoc userLocation(const llvm::Instruction &I,
                       llvm::ArrayRef<const llvm::Instruction *> Calls = {});

} // namespace smemguard

#endif
