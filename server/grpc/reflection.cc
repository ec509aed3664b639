#include "server/grpc/reflection.h"

#include <memory>
#include <utility>

#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/impl/server_builder_option.h"
#include "grpcpp/impl/server_initializer.h"

namespace deadeye::server {
namespace {

class Plugin final : public grpc::reflection::ProtoServerReflectionPlugin {
 public:
  explicit Plugin(std::vector<std::string> services) : services_(std::move(services)) {}

  // Reflection keeps a pointer to the server's own list, which has no setter.
  void InitServer(grpc::ServerInitializer* server) override {
    auto& listed = *const_cast<std::vector<std::string>*>(server->GetServiceList());
    listed.insert(listed.end(), services_.begin(), services_.end());
    ProtoServerReflectionPlugin::InitServer(server);
  }

 private:
  const std::vector<std::string> services_;
};

class Option final : public grpc::ServerBuilderOption {
 public:
  explicit Option(std::vector<std::string> services)
      : plugin_(std::make_unique<Plugin>(std::move(services))) {}

  void UpdateArguments(grpc::ChannelArguments* /*arguments*/) override {}

  // Linking the library may have added its plain plugin already.
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    std::erase_if(*plugins, [&](const auto& other) { return other->name() == plugin_->name(); });
    plugins->push_back(std::move(plugin_));
  }

 private:
  std::unique_ptr<Plugin> plugin_;
};

}  // namespace

void AddReflection(grpc::ServerBuilder& builder, std::vector<std::string> services) {
  builder.SetOption(std::make_unique<Option>(std::move(services)));
}

}  // namespace deadeye::server
