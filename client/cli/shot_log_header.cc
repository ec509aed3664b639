#include "client/cli/shot_log_header.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace deadeye {
namespace {

// A name is a run of known words, in any order and case, with or without marks between them:
// "vx", "LaunchVelocity.X", "pos_x (m)". A name with any other word is some other column.
enum class Kind { kAxis, kVelocity, kLaunch, kShot, kTick, kTime, kFiller, kLength, kOtherUnit };

// Where several columns are of one kind, the word that is listed first wins.
constexpr auto kVocabulary = std::to_array<std::pair<Kind, const char*>>({
    {Kind::kAxis, "x y z"},
    {Kind::kVelocity, "v vel velocity linvel speed"},
    {Kind::kLaunch, "launch initial init start muzzle 0"},
    {Kind::kShot, "shot run trial test"},
    {Kind::kTick, "tick ticks step frame"},
    {Kind::kTime, "time t elapsed"},
    {Kind::kFiller,
     "p pos position loc location coord origin translation transform global world body "
     "projectile linear physics fixed id no nr num number index name"},
    {Kind::kLength, "mm cm m km ft px"},
    {Kind::kOtherUnit, "s sec seconds ms mps per meters metres pixels units blocks"},
});

struct Word {
  std::string text;
  Kind kind;
};

const std::vector<Word>& Words() {
  static const std::vector<Word> words = [] {
    std::vector<Word> all;
    for (const auto& [kind, list] : kVocabulary) {
      for (const auto text : absl::StrSplit(list, ' ')) all.push_back({std::string(text), kind});
    }
    return all;
  }();
  return words;
}

bool IsUnit(Kind kind) { return kind == Kind::kLength || kind == Kind::kOtherUnit; }

std::string Squash(std::string_view text) {
  std::string squashed;
  for (const char letter : text) {
    if (absl::ascii_isalnum(letter)) squashed += absl::ascii_tolower(letter);
  }
  return squashed;
}

// The first word of each kind, as its place in Words(); empty if any word is unknown.
using Name = std::map<Kind, size_t>;

Name ReadWords(std::string_view text, bool units_only) {
  const std::string squashed = Squash(text);
  Name name;
  for (std::string_view rest = squashed; !rest.empty();) {
    // A unit follows what it measures: "px" alone is a position.
    const bool units = units_only || name.contains(Kind::kAxis) || name.contains(Kind::kTime);
    const Word* longest = nullptr;
    for (const Word& word : Words()) {
      if (!rest.starts_with(word.text) || (IsUnit(word.kind) ? !units : units_only)) continue;
      if (longest == nullptr || word.text.size() > longest->text.size()) longest = &word;
    }
    if (longest == nullptr) return {};
    const bool first = name.emplace(longest->kind, longest - Words().data()).second;
    if (!first && longest->kind == Kind::kAxis) return {};
    rest.remove_prefix(longest->text.size());
  }
  return name;
}

// Brackets hold a unit or a remark, unless they hold the axis: "position[x]".
Name ReadName(std::string_view cell) {
  cell = cell.substr(0, cell.find('/'));  // Of "m/s", the length matters.
  const size_t bracket = std::min(cell.find_first_of("(["), cell.size());
  Name name = ReadWords(cell, /*units_only=*/false);
  if (name.empty()) name = ReadWords(cell.substr(0, bracket), /*units_only=*/false);
  return name;
}

// What a column holds: kAxis stands for the position.
struct Role {
  Kind kind;
  size_t axis = 0;
  size_t rank = 0;  // The lowest wins.
};

std::optional<Role> RoleOf(const Name& name) {
  std::optional<Role> role;
  for (const Kind kind : {Kind::kAxis, Kind::kShot, Kind::kTick, Kind::kTime}) {
    if (!name.contains(kind)) continue;
    if (role) return std::nullopt;  // Such as "time step".
    role = Role{.kind = kind, .rank = name.at(kind)};
  }
  const bool launch = name.contains(Kind::kLaunch);
  if (role && role->kind == Kind::kAxis) {
    role->axis = std::exchange(role->rank, 0);
    if (name.contains(Kind::kVelocity)) return Role{Kind::kVelocity, role->axis, launch ? 0U : 1U};
  }
  return launch || name.contains(Kind::kVelocity) ? std::nullopt : role;
}

ShotLogHeader::Column& ColumnFor(const Role& role, ShotLogHeader& header) {
  if (role.kind == Kind::kAxis) return header.position[role.axis];
  if (role.kind == Kind::kVelocity) return header.velocity[role.axis];
  if (role.kind == Kind::kShot) return header.shot;
  return role.kind == Kind::kTick ? header.tick : header.time;
}

}  // namespace

bool ShotLogHeader::Matches(const csv::Row& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) {
           if (cell.find_first_of("xyzXYZ") == std::string::npos) return false;
           const std::optional<Role> role = RoleOf(ReadName(cell));
           return role && role->kind == Kind::kAxis;
         }) >= 2;
}

bool ShotLogHeader::IsUnitsRow(const csv::Row& row) {
  return std::ranges::all_of(row.cells, [](const std::string& cell) {
    return Squash(cell).empty() || !ReadWords(cell, /*units_only=*/true).empty();
  });
}

absl::StatusOr<ShotLogHeader> ShotLogHeader::Read(const csv::Row& row) {
  const auto fail = [&](const auto&... parts) {
    return absl::InvalidArgumentError(absl::StrCat("line ", row.line, ": ", parts...));
  };
  const auto both = [&](size_t one, size_t other) {
    return absl::StrCat("columns ", one + 1, " (", csv::Quote(row.cells[one]), ") and ", other + 1,
                        " (", csv::Quote(row.cells[other]), ")");
  };
  ShotLogHeader header{.names = row.cells};
  std::vector<Name> names;
  Column measured;  // The first column with a unit of length.
  for (size_t i = 0; i < row.cells.size(); ++i) {
    const Name& name = names.emplace_back(ReadName(row.cells[i]));
    const std::optional<Role> role = RoleOf(name);
    if (!role) continue;
    Column& column = ColumnFor(*role, header);
    if (column && RoleOf(names[*column])->rank == role->rank) {
      return fail(both(*column, i), " name the same thing; rename or remove one");
    }
    if (!column || role->rank < RoleOf(names[*column])->rank) column = i;
    if (!name.contains(Kind::kLength)) continue;
    measured = measured.value_or(i);
    if (names[*measured].at(Kind::kLength) != name.at(Kind::kLength)) {
      return fail(both(*measured, i), " are in different units; record both in the game's own");
    }
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    const std::string& letter = Words()[axis].text;
    if (header.position[axis] && !header.velocity[axis]) {
      return fail("there is no column v", letter,
                  "; each shot's first row needs the launch velocity that was assigned");
    }
    if (header.velocity[axis] && !header.position[axis]) {
      return fail("there is a column v", letter, " but no column ", letter);
    }
  }
  return header;
}

}  // namespace deadeye
