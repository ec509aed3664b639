// Services whose messages stay bytes, so that a request can be measured before it is parsed.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "grpcpp/impl/rpc_service_method.h"
#include "grpcpp/impl/service_type.h"

namespace deadeye::server {

inline constexpr char kAimServiceName[] = "deadeye.v1.AimService";

// What gRPC's generated WithRawMethod classes do, for methods that are known by number. They are
// numbered from 0, in the order they are added.
class RawService : public grpc::Service {
 public:
  using Method = grpc::internal::RpcServiceMethod;

 protected:
  void Add(const std::string& service, std::string_view name, Method::RpcType kind) {
    paths_.push_back("/" + service + "/" + std::string(name));
    AddMethod(numbered_.emplace_back(new Method(paths_.back().c_str(), kind, nullptr)));
    MarkMethodRaw(static_cast<int>(paths_.size()) - 1);
  }

  const Method& method(int number) const { return *numbered_[number]; }

 private:
  std::deque<std::string> paths_;  // gRPC keeps pointers to them.
  std::vector<Method*> numbered_;  // The base class owns them.
};

}  // namespace deadeye::server
