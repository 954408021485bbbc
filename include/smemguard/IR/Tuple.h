//===- Tuple.h - Records of strings and numbers in metadata -----*- C++ -*-===//

#ifndef SMEMGUARD_IR_TUPLE_H
#define SMEMGUARD_IR_TUPLE_H

#include "smemguard/IR/SourceLoc.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Metadata.h"

namespace smemguard {

class TupleWriter {
public:
  explicit TupleWriter(llvm::LLVMContext &Ctx) : Ctx(Ctx) {}

  TupleWriter &operator<<(llvm::StringRef Text) {
    Fields.push_back(llvm::MDString::get(Ctx, Text));
    return *this;
  }
  TupleWriter &operator<<(uint64_t Number) {
    Fields.push_back(llvm::ConstantAsMetadata::get(
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(Ctx), Number)));
    return *this;
  }
  TupleWriter &operator<<(const SourceLoc &Loc) {
    return *this << Loc.File << Loc.Line << Loc.Column;
  }
  llvm::MDNode *node() const { return llvm::MDNode::get(Ctx, Fields); }

private:
  llvm::LLVMContext &Ctx;
  llvm::SmallVector<llvm::Metadata *> Fields;
};

/// A field that is missing or of the wrong type reads as empty or zero.
class TupleReader {
public:
  explicit TupleReader(const llvm::MDNode &Node) : Fields(Node.operands()) {}

  bool done() const { return Fields.empty(); }
  /// Reads numbers up to the next text.
  template <typename List> void numbers(List &Out) {
    while (!done() && !llvm::isa_and_present<llvm::MDString>(Fields.front()))
      Out.push_back(number());
  }
  std::string text() {
    auto *Text = llvm::dyn_cast_or_null<llvm::MDString>(next());
    return Text ? Text->getString().str() : "";
  }
  uint64_t number() {
    auto *N = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(next());
    return N ? N->getLimitedValue() : 0;
  }
  SourceLoc location() {
    return {text(), unsigned(number()), unsigned(number())};
  }

private:
  llvm::Metadata *next() {
    return done() ? nullptr : Fields.consume_front().get();
  }
  llvm::ArrayRef<llvm::MDOperand> Fields;
};

} // namespace smemguard

#endif
