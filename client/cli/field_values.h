// A flag's text as the value of a field.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "client/cli/field_paths.h"
#include "google/protobuf/message.h"

namespace deadeye::cli {

// Sets a field, or adds to a list. A number may be a fraction, such as 1/60. A message takes
// numbers for its first fields, or empty text to be merely present. An error starts with the path.
absl::Status SetField(google::protobuf::Message& request, const FieldPath& path,
                      const std::string& text);

// Before a merge gives a field its value: empties it, unless it is a list. Else the new value's
// zeros, which a merge skips, would let the old one show through.
absl::Status MakeRoom(google::protobuf::Message& request, const FieldPath& path);

// What SetField takes, for help and errors: "X,Y,Z" or "MIN_SPEED,MAX_SPEED". Empty for a switch.
std::string ValueForm(const FieldDescriptor& field);

// The short names of an enum's values.
std::vector<std::string> Choices(const FieldDescriptor& field);

}  // namespace deadeye::cli
