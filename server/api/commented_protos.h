#pragma once

#include "google/protobuf/descriptor.h"

namespace deadeye::api {

// The protos with their comments, which generated code leaves out.
const google::protobuf::DescriptorPool& CommentedProtos();

}  // namespace deadeye::api
