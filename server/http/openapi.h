#pragma once

#include <string>

namespace deadeye::server {

// The JSON routes as OpenAPI 3.1, made from the protos and their comments on the first call.
const std::string& OpenApiJson();

}  // namespace deadeye::server
