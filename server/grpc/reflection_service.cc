#include "server/grpc/reflection_service.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "google/protobuf/descriptor.pb.h"
#include "grpc/reflection/v1/reflection.pb.h"
#include "server/grpc/aim_service.h"
#include "server/grpc/health_service.h"
#include "server/grpc/public_call.h"

namespace deadeye::server {
namespace {

using google::protobuf::DescriptorPool;
using google::protobuf::FileDescriptor;
// The two versions differ only in their names.
using Request = grpc::reflection::v1::ServerReflectionRequest;
using Response = grpc::reflection::v1::ServerReflectionResponse;

constexpr std::string_view kServiceName = "grpc.reflection.v1.ServerReflection";
constexpr std::string_view kOlderServiceName = "grpc.reflection.v1alpha.ServerReflection";
constexpr std::string_view kAllServices[] = {kAimServiceName, kHealthServiceName, kServiceName,
                                             kOlderServiceName};

// `file` and all that it imports, each once.
void AddFiles(const FileDescriptor* file, std::vector<const FileDescriptor*>& files) {
  if (std::ranges::find(files, file) != files.end()) return;
  files.push_back(file);
  for (int i = 0; i < file->dependency_count(); ++i) AddFiles(file->dependency(i), files);
}

// The files of the services, serialized.
const std::unordered_map<const FileDescriptor*, std::string>& ServedFiles() {
  static const auto served = [] {
    std::vector<const FileDescriptor*> files;
    for (const std::string_view name : kAllServices) {
      AddFiles(DescriptorPool::generated_pool()->FindFileContainingSymbol(std::string(name)),
               files);
    }
    std::unordered_map<const FileDescriptor*, std::string> serialized;
    for (const FileDescriptor* const file : files) {
      google::protobuf::FileDescriptorProto proto;
      file->CopyTo(&proto);
      serialized[file] = proto.SerializeAsString();
    }
    return serialized;
  }();
  return served;
}

bool Describe(const FileDescriptor* file, Response& response) {
  if (!ServedFiles().contains(file)) return false;
  std::vector<const FileDescriptor*> files;
  AddFiles(file, files);
  for (const FileDescriptor* const one : files) {
    response.mutable_file_descriptor_response()->add_file_descriptor_proto(ServedFiles().at(one));
  }
  return true;
}

// False if the server has no such thing. None of its messages has extensions.
bool Answer(const Request& request, Response& response) {
  const DescriptorPool& pool = *DescriptorPool::generated_pool();
  switch (request.message_request_case()) {
    case Request::kFileByFilename:
      return Describe(pool.FindFileByName(request.file_by_filename()), response);
    case Request::kFileContainingSymbol:
      return Describe(pool.FindFileContainingSymbol(request.file_containing_symbol()), response);
    case Request::kAllExtensionNumbersOfType:
      response.mutable_all_extension_numbers_response()->set_base_type_name(
          request.all_extension_numbers_of_type());
      return pool.FindMessageTypeByName(request.all_extension_numbers_of_type()) != nullptr;
    case Request::kListServices:
      for (const std::string_view name : kAllServices) {
        response.mutable_list_services_response()->add_service()->set_name(std::string(name));
      }
      return true;
    default:
      return false;
  }
}

class ReflectionCall final : public PublicCall {
 public:
  using PublicCall::PublicCall;

 private:
  void OnRequest(const std::string& bytes) override {
    Response response;
    Request& request = *response.mutable_original_request();
    if (!request.ParseFromString(bytes)) {
      return Close(absl::InvalidArgumentError("request: is not a ServerReflectionRequest"));
    }
    response.set_valid_host(request.host());
    if (!Answer(request, response)) {
      response.mutable_error_response()->set_error_code(
          static_cast<int>(absl::StatusCode::kNotFound));
      response.mutable_error_response()->set_error_message("it is not known here");
    }
    std::string reply = response.SerializeAsString();
    Quota::Hold hold = NewHold(caller(), Memory::kPublic);
    const absl::Status room = hold.Resize(std::ssize(reply));
    room.ok() ? Write(std::move(reply), std::move(hold)) : Close(room);
  }

  void OnWritten() override { Read(/*may_idle=*/true); }
  void OnEnd() override { Close(absl::OkStatus()); }
};

}  // namespace

std::unique_ptr<Call> NewReflectionCall(std::string_view service, std::string_view method,
                                        const Arrival& arrival) {
  if (service != kServiceName && service != kOlderServiceName) return nullptr;
  return method == "ServerReflectionInfo" ? std::make_unique<ReflectionCall>(arrival) : nullptr;
}

void PrepareReflection() { ServedFiles(); }

}  // namespace deadeye::server
