//===- HostMemory.cpp - What the host's variables hold --------------------===//

#include "HostMemory.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace smemguard;

static constexpr size_t MaxFields = 40;

HostPlace HostPlace::of(const VarDecl &Var) {
  bool Own = Var.hasLocalStorage() && !Var.getType()->isReferenceType();
  return {(Own ? "" : "*") +
              llvm::utohexstr(uintptr_t(Var.getCanonicalDecl())) + ";",
          Var.getNameAsString()};
}

/// Each step of a key ends in a semicolon, so that `.n` does not hold `.n2`.
static std::string keyOf(StringRef Path) {
  std::string Key;
  for (StringRef Step : llvm::split(Path, '.'))
    if (!Step.empty())
      Key.append(Step).push_back(';');
  return Key;
}

HostPlace HostPlace::part(StringRef Path) const {
  // A pointee's name ends in an arrow, and that of `*this` is empty.
  StringRef Start = Name, Spelled = Path;
  if (Spelled.starts_with("["))
    Start.consume_back("->");
  else if (Start.empty() || Start.ends_with("->"))
    Spelled.consume_front(".");
  return {Key + keyOf(Path), (Start + Spelled).str()};
}

HostPlace HostPlace::pointee() const {
  return {(isOpen() ? "" : "*") + Key + "*;", Name + "->"};
}

static void addFields(const ASTContext &Ctx, const HostField &Whole,
                      std::vector<HostField> &Out) {
  if (Out.size() == MaxFields || Whole.Type.isVolatileQualified())
    return;
  if (Whole.Type->isIntegralOrEnumerationType())
    return Out.push_back(Whole);
  const RecordDecl *Record = Whole.Type->getAsRecordDecl();
  if (!Record || !Record->isCompleteDefinition() || Record->isUnion())
    return;
  for (const FieldDecl *Field : Record->fields())
    if (!Field->isBitField() && Field->getIdentifier())
      addFields(Ctx,
                {Whole.Path + "." + Field->getNameAsString(), Field->getType(),
                 Whole.Offset + Ctx.getFieldOffset(Field) / 8},
                Out);
}

std::vector<HostField> smemguard::fieldsOf(const ASTContext &Ctx,
                                           QualType Type) {
  std::vector<HostField> Found;
  addFields(Ctx, {"", Type, 0}, Found);
  return Found;
}

HostValue HostMemory::read(const ASTContext &Ctx, const HostPlace &Place,
                           QualType Type, Formulas &Pool) {
  HostValue Value;
  for (const HostField &Field : fieldsOf(Ctx, Type)) {
    HostPlace Part = Place.part(Field.Path);
    if (StringRef Name = Part.Name; Name.consume_back("->"))
      Part.Name = ("*" + Name).str();
    TermId &Id = Held[Part.Key];
    if (!Id)
      Id = Pool.add(
          {isFlag(Field.Type) ? Term::Flag : Term::Variable, {}, 0, Part.Name});
    Value[Field.Path] = Id;
  }
  return Value;
}

void HostMemory::write(const HostPlace &Place, const HostValue &Value) {
  // It may be any other open place under another name.
  if (Place.isOpen())
    return forgetOpen();
  forget(Place);
  for (const auto &[Path, Id] : Value)
    Held[Place.Key + keyOf(Path)] = Id;
}

void HostMemory::forget(const std::string &Key) {
  for (const std::string &Start : {Key, "*" + Key})
    for (auto It = Held.lower_bound(Start);
         It != Held.end() && StringRef(It->first).starts_with(Start);)
      It = Held.erase(It);
}

void HostMemory::forgetEscaped() {
  for (const std::string &Key : Escaped)
    forget(Key);
}

void HostMemory::forgetOpen() {
  forgetEscaped();
  forget("*");
}

void HostMemory::merge(const HostMemory &Other, TermId Test, Formulas &Pool) {
  Escaped.insert(Other.Escaped.begin(), Other.Escaped.end());
  bool Decidable = Pool.find(Test, Term::Flag).empty();
  for (auto It = Held.begin(); It != Held.end();) {
    auto Else = Other.Held.find(It->first);
    if (Else == Other.Held.end() ||
        (Else->second != It->second && !Decidable)) {
      It = Held.erase(It);
      continue;
    }
    if (Else->second != It->second)
      It->second = Pool.apply(Term::Select, {Test, It->second, Else->second});
    ++It;
  }
}
