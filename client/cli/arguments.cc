#include "client/cli/arguments.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace deadeye::cli {
namespace {

// Negative numbers, and "-" for standard input, are not flags.
bool IsFlag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && (word[1] == '-' || absl::ascii_isalpha(word[1]));
}

// The fewest insertions, deletions, changes and swaps of neighbours that turn one into the other.
size_t EditDistance(const std::string& a, const std::string& b) {
  std::vector cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

Arguments SplitArguments(std::span<const std::string> words,
                         const std::function<bool(const std::string&)>& is_switch) {
  Arguments arguments;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      arguments.operands.insert(arguments.operands.end(), word + 1, words.end());
      break;
    }
    if (!IsFlag(*word)) {
      arguments.operands.push_back(*word);
      continue;
    }
    const std::string text = word->substr(word->starts_with("--") ? 2 : 1);
    const size_t equals = text.find('=');
    Flag flag{.name = text.substr(0, equals)};
    if (equals != std::string::npos) {
      flag.value = text.substr(equals + 1);
    } else if (!is_switch(flag.name) && word + 1 != words.end() && !IsFlag(word[1])) {
      flag.value = *++word;
    }
    arguments.flags.push_back(std::move(flag));
  }
  return arguments;
}

std::string NameKey(const std::string& name) {
  std::string key = absl::AsciiStrToLower(name);
  std::erase_if(key, [](char letter) { return letter == '_' || letter == '-' || letter == '.'; });
  return key;
}

std::string Suggestion(const std::string& typed, const std::vector<std::string>& names,
                       const std::string& prefix) {
  const std::string key = NameKey(typed);
  const size_t near = std::max<size_t>(1, key.size() / 3);
  std::string best;
  size_t least = near + 2;
  for (const std::string& name : names) {
    const std::string other = NameKey(name);
    size_t distance = EditDistance(key, other);
    if (distance > near) {
      // A part of a name, as "damping" is of "linear_damping", ranks after any slip of the hand.
      if (key.size() < 3 || other.find(key) == std::string::npos) continue;
      distance = near + 1;
    }
    if (distance < least || (distance == least && name.size() < best.size())) {
      best = name;
      least = distance;
    }
  }
  return best.empty() ? "" : absl::StrCat("; did you mean ", prefix, best, "?");
}

}  // namespace deadeye::cli
