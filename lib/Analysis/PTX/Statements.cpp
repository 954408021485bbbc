//===- Statements.cpp - The syntax of inline PTX --------------------------===//

#include "Statements.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace smemguard;
using namespace smemguard::ptx;

static bool isNameCharacter(char C) {
  return isAlnum(C) || C == '_' || C == '%' || C == '$';
}

static StringRef takeWhile(StringRef &Text, function_ref<bool(char)> Test) {
  StringRef Taken = Text.take_while(Test);
  Text = Text.drop_front(Taken.size()).ltrim();
  return Taken;
}

StringRef ptx::takeName(StringRef &Text) {
  return takeWhile(Text, isNameCharacter);
}

SmallVector<StringRef, 4> ptx::namesIn(StringRef Text) {
  SmallVector<StringRef, 4> Names;
  while (!(Text = Text.drop_until(isNameCharacter)).empty())
    Names.push_back(takeName(Text));
  return Names;
}

std::string
ptx::expand(StringRef Template,
            function_ref<std::optional<int64_t>(unsigned)> Immediate) {
  std::string Text;
  Text.reserve(Template.size());
  while (!Template.empty()) {
    char C = Template.front();
    if (C == '/' &&
        (Template.starts_with("//") || Template.starts_with("/*"))) {
      Template =
          Template.drop_front(2).split(Template[1] == '/' ? "\n" : "*/").second;
      Text += ' ';
      continue;
    }
    Template = Template.drop_front();
    if (C == '"') { // As in `.pragma "nounroll";`.
      Template = Template.split('"').second;
    } else if (C != '$') {
      Text += C;
    } else {
      StringRef Digits;
      if (Template.consume_front("{")) {
        std::tie(Digits, Template) = Template.split('}');
        Digits = Digits.split(':').first;
      } else if (!Template.consume_front("$")) {
        Digits = Template.take_while(isDigit);
        Template = Template.drop_front(Digits.size());
      }
      if (unsigned N = 0; Digits.getAsInteger(10, N))
        Text += '_'; // `$$` or `${:uid}`, as part of a name.
      else if (std::optional<int64_t> Value = Immediate(N))
        Text += itostr(*Value);
      else
        Text += '$' + utostr(N);
    }
  }
  return Text;
}

/// Takes operands up to the end of the statement. A brace that was not opened
/// here closes the block around it.
static void takeOperands(StringRef &Text, SmallVectorImpl<StringRef> &Out) {
  size_t Start = 0, End = 0;
  auto Finish = [&] {
    if (StringRef Operand = Text.slice(Start, End).trim(); !Operand.empty())
      Out.push_back(Operand);
    Start = End + 1;
  };
  for (unsigned Depth = 0; End != Text.size(); ++End) {
    char C = Text[End];
    if (C == ';' || (C == '}' && !Depth))
      break;
    if (C == '{' || C == '[' || C == '(')
      ++Depth;
    else if ((C == '}' || C == ']' || C == ')') && Depth)
      --Depth;
    else if (C == ',' && !Depth)
      Finish();
  }
  Finish();
  Text = Text.drop_front(End);
}

/// PTX allows white space before each qualifier.
static StringRef takeOpcode(StringRef &Text) {
  StringRef Whole = Text;
  do
    takeWhile(Text, [](char C) {
      return isAlnum(C) || is_contained({'_', '.', ':'}, C);
    });
  while (Text.starts_with("."));
  return Whole.drop_back(Text.size()).rtrim();
}

SmallVector<Statement, 4> ptx::parse(StringRef Text) {
  SmallVector<Statement, 4> Statements;
  while (!(Text = Text.ltrim(" \t\n\v\f\r;")).empty()) {
    if (Text.front() == '{' || Text.front() == '}') {
      Statements.push_back(
          {Text.front() == '{' ? Statement::Open : Statement::Close});
      Text = Text.drop_front();
      continue;
    }
    StringRef Rest = Text;
    if (StringRef Name = takeName(Rest);
        !Name.empty() && Rest.consume_front(":")) {
      Statements.push_back({Statement::Label, Name});
      Text = Rest;
      continue;
    }
    // These two end with their line, not with a semicolon.
    if (Text.starts_with(".loc ") || Text.starts_with(".file ")) {
      Text = Text.split('\n').second;
      continue;
    }
    Statement S{Text.front() == '.' ? Statement::Directive
                                    : Statement::Instruction};
    if (Text.consume_front("@")) {
      Text = Text.ltrim();
      S.Negated = Text.consume_front("!");
      Text = Text.ltrim();
      S.Predicate = takeName(Text);
    }
    S.Opcode = takeOpcode(Text);
    takeOperands(Text, S.Operands);
    Statements.push_back(std::move(S));
  }
  return Statements;
}
