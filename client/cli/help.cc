#include "client/cli/help.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/field_paths.h"
#include "client/cli/field_values.h"
#include "client/cli/options.h"
#include "client/cli/request.h"
#include "server/api/commented_protos.h"

namespace deadeye::cli {
namespace {

using absl::StrAppend;
using absl::StrCat;

constexpr size_t kWidth = 100;
constexpr size_t kCommandColumn = 22;
constexpr size_t kFlagColumn = 40;

constexpr char kFlagRules[] = R"(
Any ending of a flag's name will do, with . or _ between its parts: --speed, --target_velocity.
A vector is X,Y,Z or X,Y, and a number may be a fraction: 1/60. A group or a list also takes JSON,
or @FILE. A list grows each time that its flag is given.
)";

// A term, and its meaning wrapped in a column beside it.
std::string Entry(const std::string& term, const std::string& meaning, size_t column) {
  std::string text;
  std::string line = "  " + term + " ";
  bool full = line.size() >= column;
  for (const auto word : absl::StrSplit(meaning, absl::ByAnyChar(" \n"), absl::SkipEmpty())) {
    if (full || line.size() + 1 + word.size() > kWidth) {
      StrAppend(&text, absl::StripTrailingAsciiWhitespace(line), "\n");
      line.clear();
      full = false;
    }
    if (line.size() < column) line.resize(column - 1, ' ');
    StrAppend(&line, " ", word);
  }
  return StrCat(text, line, "\n");
}

std::string FlagEntry(const std::string& name, const std::string& form, const std::string& meaning,
                      size_t column) {
  return Entry(StrCat("--", name, form.empty() ? "" : "=", form), meaning, column);
}

std::string FieldFlags(api::Rpc rpc) {
  std::string text;
  const Descriptor& request =
      *api::CommentedProtos().FindMessageTypeByName(NewRequest(rpc)->GetTypeName());
  for (const FieldPath& path : AllPaths(request)) {
    const FieldDescriptor& field = *path.back();
    google::protobuf::SourceLocation source;
    std::string meaning = field.GetSourceLocation(&source) ? source.leading_comments : "";
    std::erase(meaning, '`');
    if (field.enum_type()) StrAppend(&meaning, "One of ", absl::StrJoin(Choices(field), ", "), ".");
    if (path.size() == 1 && field.message_type() && !IsVector(field)) text += "\n";
    text += FlagEntry(PathName(path), ValueForm(field), meaning, kFlagColumn);
  }
  return text.empty() ? "" : kFlagRules + text;
}

std::string OwnFlags() {
  std::string text = "\nFlags of every command:\n";
  for (const OptionInfo& option : kOptionTable) {
    text += FlagEntry(option.name, option.value_form ? option.value_form : "", option.help,
                      kCommandColumn + 4);
  }
  text += "\nFlags of a level file:\n";
  for (const auto& [name, form, help, member] : level_files::kFlagTable) {
    text += FlagEntry(name, form, help, kCommandColumn + 4);
  }
  return text + "\nExit codes: 0 a hit, 1 no shot, 2 bad input, 3 no server.\n";
}

}  // namespace

std::string Overview() {
  std::string commands;
  std::string examples;
  for (const Command& command : kCommands) {
    commands += Entry(StrCat(command.name, " ", command.operands), command.summary, kCommandColumn);
    const std::string all = command.examples;
    StrAppend(&examples, "  ", all.substr(0, all.find('\n')), "\n");
  }
  return StrCat("Deadeye tells a game where to aim.\n\nUsage: deadeye COMMAND [FLAGS]\n", commands,
                "\nExamples:\n", examples, OwnFlags());
}

std::string CommandHelp(const Command& command, std::optional<api::Rpc> rpc) {
  return StrCat(command.summary, "\n\nUsage: deadeye ", command.name, *command.operands ? " " : "",
                command.operands, " [FLAGS]\n\nExamples:\n  ",
                absl::StrReplaceAll(command.examples, {{"\n", "\n  "}}), "\n",
                rpc ? FieldFlags(*rpc) : "", OwnFlags());
}

}  // namespace deadeye::cli
