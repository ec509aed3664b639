#include "server/api/schema.h"

#include <array>
#include <cstdio>
#include <cstdlib>

namespace deadeye::api {
namespace {

struct Signature {
  std::string_view name;
  const char* request;
  const char* response;
};

#define RPC(name) {#name, #name "Request", #name "Response"}
constexpr std::array<Signature, kRpcCount> kSignatures{{
    RPC(ComputeRange),
    RPC(ComputeFiringSolution),
    RPC(ComputeIntercept),
    RPC(ComputeVolley),
    RPC(ComputeTrajectory),
    RPC(ComputeThrow),
    RPC(ComputeBestShot),
    RPC(ComputeBatch),
    RPC(StreamBatches),
    RPC(CalibrateEngine),
    RPC(GetServerInfo),
    RPC(PutLevel),
}};
#undef RPC

const Signature& SignatureOf(Rpc rpc) { return kSignatures[static_cast<size_t>(rpc)]; }

template <const char* Signature::* kName>
const Descriptor& TypeOf(Rpc rpc) {
  static const auto types = [] {
    std::array<const Descriptor*, kRpcCount> found{};
    for (int i = 0; i < kRpcCount; ++i) found[i] = &MessageNamed(kSignatures[i].*kName);
    return found;
  }();
  return *types[static_cast<size_t>(rpc)];
}

std::string FullName(const FieldDescriptor& field) {
  return std::string(field.containing_type()->name()).append(".").append(field.name());
}

[[noreturn]] void Die(const std::string& problem) {
  std::fprintf(stderr, "server/api disagrees with the protos: %s\n", problem.c_str());
  std::abort();
}

}  // namespace

std::string_view RpcName(Rpc rpc) { return SignatureOf(rpc).name; }

std::optional<Rpc> FindRpc(std::string_view name) {
  for (int i = 0; i < kRpcCount; ++i) {
    if (kSignatures[i].name == name) return static_cast<Rpc>(i);
  }
  return std::nullopt;
}

const Descriptor& RequestType(Rpc rpc) { return TypeOf<&Signature::request>(rpc); }
const Descriptor& ResponseType(Rpc rpc) { return TypeOf<&Signature::response>(rpc); }

const Descriptor& MessageNamed(const char* name) {
  const Descriptor* type = Descriptor::FindMessage(name);
  if (type == nullptr) Die(std::string("there is no message ") + name);
  return *type;
}

const FieldDescriptor& FieldNamed(const Descriptor& message, const char* name) {
  const FieldDescriptor* field = message.FindFieldByName(name);
  if (field == nullptr) Die(std::string(message.name()) + " has no field " + name);
  return *field;
}

void DieUnbound(const FieldDescriptor& field) {
  Die(FullName(field) + " is not listed in requests.cc or responses.cc");
}

WireType WireTypeOf(const FieldDescriptor& field) {
  switch (field.type()) {
    case FieldDescriptor::TYPE_DOUBLE:
      return WireType::kFixed64;
    case FieldDescriptor::TYPE_STRING:
    case FieldDescriptor::TYPE_MESSAGE:
      return WireType::kBytes;
    case FieldDescriptor::TYPE_BOOL:
    case FieldDescriptor::TYPE_ENUM:
    case FieldDescriptor::TYPE_INT32:
    case FieldDescriptor::TYPE_INT64:
    case FieldDescriptor::TYPE_UINT64:
      return WireType::kVarint;
    default:
      Die(FullName(field) + " has a type that nothing reads or writes");
  }
}

absl::Status BadInput(std::string_view path, std::string_view problem) {
  return absl::InvalidArgumentError(
      std::string(path.empty() ? "request" : path).append(": ").append(problem));
}

std::string UnknownValue(const EnumDescriptor& type, std::string_view value) {
  std::string problem = std::string("is ").append(value).append("; must be one of ");
  for (int i = 0; i < type.value_count(); ++i) {
    problem.append(i > 0 ? ", " : "").append(std::string(type.value(i)->name()));
  }
  return problem;
}

}  // namespace deadeye::api
