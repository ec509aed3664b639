#include "client/cli/field_paths.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/cli/arguments.h"
#include "client/cli/options.h"

namespace deadeye::cli {
namespace {

void AddPaths(const Descriptor& message, FieldPath& path, std::vector<FieldPath>& paths) {
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor& field = *message.field(i);
    path.push_back(&field);
    paths.push_back(path);
    if (field.message_type() && !field.is_repeated() && !IsVector(field)) {
      AddPaths(*field.message_type(), path, paths);
    }
    path.pop_back();
  }
}

std::vector<std::string> Names(const FieldPath& path) {
  // Their last part was another field's short name before they came, and still is.
  const std::string whole = PathName(path);
  const bool needs_parent = whole == "shooter.acceleration" || whole == "trigger.aim_direction";
  std::vector<std::string> names;
  for (auto first = path.begin(); first != path.end() - (needs_parent ? 1 : 0); ++first) {
    const std::string name = absl::StrReplaceAll(PathName({first, path.end()}), {{".", "_"}});
    names.push_back(name);
    names.emplace_back(name == "target_position" ? "target" : absl::StripSuffix(name, "_degrees"));
  }
  return names;
}

}  // namespace

std::string PathName(const FieldPath& path) {
  return absl::StrJoin(path, ".", [](std::string* text, const FieldDescriptor* field) {
    absl::StrAppend(text, field->name());
  });
}

std::vector<FieldPath> AllPaths(const Descriptor& request) {
  std::vector<FieldPath> paths;
  FieldPath path;
  AddPaths(request, path, paths);
  return paths;
}

absl::StatusOr<FieldPath> FindField(const Descriptor& request, const std::string& name) {
  std::vector<FieldPath> matches;
  std::vector<std::string> known;
  for (const FieldPath& path : AllPaths(request)) {
    const std::vector<std::string> names = Names(path);
    known.insert(known.end(), names.begin(), names.end());
    if (std::ranges::count(names, NameKey(name), NameKey) > 0) matches.push_back(path);
  }
  if (matches.empty()) return NoSuchFlag(name, known);
  const size_t depth = std::ranges::min(matches, {}, &FieldPath::size).size();
  std::erase_if(matches, [depth](const FieldPath& path) { return path.size() > depth; });
  if (matches.size() == 1) return matches.front();
  const auto append_flag = [](std::string* text, const FieldPath& path) {
    absl::StrAppend(text, "--", PathName(path));
  };
  return absl::InvalidArgumentError(
      absl::StrCat("--", name, ": say which: ", absl::StrJoin(matches, " or ", append_flag)));
}

bool IsVector(const FieldDescriptor& field) {
  return field.message_type() && field.message_type()->name() == "Vec3";
}

std::string ShortName(const EnumValueDescriptor& value) {
  // The style of the protos makes every enum start with PREFIX_UNSPECIFIED.
  const auto prefix = absl::StripSuffix(value.type()->value(0)->name(), "UNSPECIFIED");
  return absl::AsciiStrToLower(absl::StripPrefix(value.name(), prefix));
}

}  // namespace deadeye::cli
