//===- Types.cpp - A variable's dimensions and members --------------------===//

#include "Frontend.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace smemguard;

/// Strips the dimensions of \p Type into \p Out, and returns what is left.
template <typename T>
static QualType measure(const ASTContext &Ctx, QualType Type, T &Out) {
  while (const ArrayType *Array = Ctx.getAsArrayType(Type)) {
    const auto *Sized = dyn_cast<ConstantArrayType>(Array);
    Out.Dims.push_back(Sized ? Sized->getZExtSize() : 0);
    Type = Array->getElementType();
  }
  if (!Type->isIncompleteType())
    Out.ElementSize =
        std::max<uint64_t>(Ctx.getTypeSizeInChars(Type).getQuantity(), 1);
  return Type;
}

/// The definition of \p Type, if it is a struct whose names the user chose.
static const CXXRecordDecl *usersStruct(const ASTContext &Ctx, QualType Type) {
  const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
  Record = Record ? Record->getDefinition() : nullptr;
  return Record &&
                 !Ctx.getSourceManager().isInSystemHeader(Record->getLocation())
             ? Record
             : nullptr;
}

static void addMembers(const CXXRecordDecl &Record, const std::string &Path,
                       uint64_t Offset, std::vector<MemberFact> &Out) {
  constexpr size_t MaxMembers = 64;
  if (Out.size() == MaxMembers || Record.isEmpty())
    return;
  const ASTContext &Ctx = Record.getASTContext();
  const ASTRecordLayout &Layout = Ctx.getASTRecordLayout(&Record);
  for (const CXXBaseSpecifier &Base : Record.bases())
    if (const auto *Inner = usersStruct(Ctx, Base.getType());
        Inner && !Base.isVirtual())
      addMembers(*Inner, Path,
                 Offset + Layout.getBaseClassOffset(Inner).getQuantity(), Out);
  for (const FieldDecl *Field : Record.fields()) {
    MemberFact M{Path + Field->getNameAsString(),
                 Offset + Layout.getFieldOffset(Field->getFieldIndex()) / 8};
    if (const auto *Inner = usersStruct(Ctx, Field->getType())) {
      addMembers(*Inner, M.Name == Path ? Path : M.Name + ".", M.Offset, Out);
    } else if (!Field->isBitField() && Out.size() != MaxMembers) {
      M.Bytes = Ctx.getTypeSizeInChars(Field->getType()).getQuantity();
      measure(Ctx, Field->getType(), M);
      Out.push_back(std::move(M));
    }
  }
}

void smemguard::describeType(const ASTContext &Ctx, QualType Type,
                             VariableFact &Fact) {
  QualType Element = measure(Ctx, Type, Fact);
  if (const CXXRecordDecl *Record = usersStruct(Ctx, Element))
    addMembers(*Record, "", 0, Fact.Members);
  Fact.ElementType =
      Element.getUnqualifiedType().getAsString(Ctx.getPrintingPolicy());
}
