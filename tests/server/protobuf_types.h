// Protobuf's own view of the messages that the handlers describe for themselves.
#pragma once

#include <memory>
#include <string>

#include "deadeye/v1/aim_service.pb.h"
#include "server/api/schema.h"

namespace deadeye::api {

inline const google::protobuf::Descriptor& ProtobufType(const Descriptor& type) {
  // A static library leaves out each file that is not used, or imported by one that is.
  v1::Query::descriptor();
  v1::CalibrateEngineRequest::descriptor();
  v1::PutLevelRequest::descriptor();
  const auto* pool = v1::GetServerInfoRequest::descriptor()->file()->pool();
  return *pool->FindMessageTypeByName("deadeye.v1." + std::string(type.name()));
}

inline std::unique_ptr<google::protobuf::Message> NewMessage(const Descriptor& type) {
  return std::unique_ptr<google::protobuf::Message>(
      google::protobuf::MessageFactory::generated_factory()
          ->GetPrototype(&ProtobufType(type))
          ->New());
}

}  // namespace deadeye::api
