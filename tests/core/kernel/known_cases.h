#pragma once

#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "core/src/solve/kernel/flight_times.h"
#include "rapidjson/reader.h"

namespace deadeye {

// A vacuum intercept with its flight times from exact arithmetic.
struct KnownCase {
  std::string family;
  Chase chase;
  std::vector<double> times;
};

// Collects a line's numbers under their keys. RapidJSON's document.h fails with recent compilers.
// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): RapidJSON calls them by name.
struct CaseReader : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, CaseReader> {
  bool Key(const char* text, unsigned /*length*/, bool /*copy*/) {
    key = text;
    return true;
  }
  bool String(const char* text, unsigned /*length*/, bool /*copy*/) {
    family = text;
    return true;
  }
  bool RawNumber(const char* text, unsigned length, bool /*copy*/) {
    numbers[key].push_back(std::stod(std::string(text, length)));
    return true;
  }

  Vec3 Vector(const std::string& name) const {
    const std::vector<double>& parts = numbers.at(name);
    return {parts.at(0), parts.at(1), parts.at(2)};
  }

  std::string key;
  std::string family;
  std::map<std::string, std::vector<double>> numbers;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

inline std::vector<KnownCase> ReadKnownCases() {
  std::vector<KnownCase> cases;
  std::ifstream file(DEADEYE_TEST_DATA "/intercepts.jsonl");
  for (std::string line; std::getline(file, line);) {
    CaseReader json;
    rapidjson::StringStream stream(line.c_str());
    rapidjson::Reader().Parse<rapidjson::kParseNumbersAsStringsFlag>(stream, json);
    cases.push_back(
        {json.family,
         {json.Vector("target_position"), json.Vector("target_velocity"),
          json.Vector("target_acceleration"), json.Vector("gravity"), json.numbers["speed"].at(0)},
         json.numbers["times"]});
  }
  return cases;
}

}  // namespace deadeye
