#include "server/api/commented_protos.h"

#include "google/protobuf/descriptor.pb.h"

namespace deadeye::api {
namespace {

constexpr unsigned char kFiles[] = {
#include "commented_protos.inc"
};

}  // namespace

const google::protobuf::DescriptorPool& CommentedProtos() {
  static const auto* const pool = [] {
    auto* const built = new google::protobuf::DescriptorPool;
    if (google::protobuf::FileDescriptorSet files; files.ParseFromArray(kFiles, sizeof kFiles)) {
      for (const auto& file : files.file()) built->BuildFile(file);
    }
    return built;
  }();
  return *pool;
}

}  // namespace deadeye::api
