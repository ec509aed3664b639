// Contexts, and the service's calls as messages.
#include <mutex>
#include <string_view>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "client/c/context.h"
#include "server/api/schema.h"
#include "server/api/wire.h"

namespace deadeye::c {
namespace {

using api::Encoding;
using namespace std::string_view_literals;

// One for all open contexts, so that they share its levels.
std::shared_ptr<const api::Service> SharedService() {
  static std::mutex mutex;
  static std::weak_ptr<const api::Service> shared;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const api::Service> service = shared.lock();
  if (!service) shared = service = std::make_shared<const api::Service>();
  return service;
}

absl::Status NoSuchRpc(const char* name) {
  std::string message = absl::StrCat("rpc: is \"", absl::CHexEscape(name), "\"; must be one of ");
  for (int i = 0; i < api::kRpcCount; ++i) {
    const auto rpc = static_cast<api::Rpc>(i);
    if (rpc == api::Rpc::kStreamBatches) continue;
    message.append(i == 0 ? "" : ", ").append(api::RpcName(rpc));
  }
  return absl::UnimplementedError(message);
}

std::string ErrorReply(Encoding encoding, int code, const char* message) {
  if (encoding == Encoding::kJson) {
    return api::ErrorJson(absl::Status(static_cast<absl::StatusCode>(code), message));
  }
  const api::Descriptor& error = api::MessageNamed("Error");
  api::WireWriter wire;
  wire.Tag(api::FieldNamed(error, "code").number(), api::WireType::kVarint);
  wire.Varint(code);
  wire.Bytes(api::FieldNamed(error, "message").number(), message);
  return std::move(wire).Finish();
}

int Call(Encoding encoding, deadeye_context* context, const char* name, const char* request,
         size_t size, const char** reply, size_t* reply_size) {
  const auto give = [&](int code, std::string_view text) {
    if (reply != nullptr) *reply = text.data();
    if (reply_size != nullptr) *reply_size = text.size();
    return code;
  };
  // These two replies can be given with no context and no memory.
  const bool json = encoding == Encoding::kJson;
  if (context == nullptr) {
    return give(DEADEYE_INVALID_ARGUMENT, json ? R"({"code":3,"message":"context: is null"})"sv
                                               : "\10\3\22\20context: is null"sv);
  }
  const int code = Guarded(context, [&] {
    if (name == nullptr) return IsNull("rpc");
    if (request == nullptr && size > 0) return IsNull("request");
    if (reply == nullptr) return IsNull("reply");
    if (reply_size == nullptr) return IsNull("reply_size");
    const std::optional<api::Rpc> rpc = api::FindRpc(name);
    if (!rpc) return NoSuchRpc(name);
    absl::StatusOr<api::Reply> answer =
        context->service->Call(*rpc, encoding, {request, size}, context->Deadline());
    if (answer.ok()) context->reply = std::move(answer->body);
    return answer.status();
  });
  try {
    if (code != DEADEYE_OK) context->reply = ErrorReply(encoding, code, context->error);
    return give(code, context->reply);
  } catch (const std::bad_alloc&) {
    context->error = "out of memory";
    return give(DEADEYE_RESOURCE_EXHAUSTED,
                json ? R"({"code":8,"message":"out of memory"})"sv : "\10\10\22\15out of memory"sv);
  }
}

}  // namespace

absl::Status IsNull(const char* name) { return api::BadInput(name, "is null"); }

}  // namespace deadeye::c

deadeye::Budget::Interrupt deadeye_context::Deadline() const {
  if (!timeout) return nullptr;
  return [deadline = Clock::now() + *timeout](int64_t /*steps*/) {
    return Clock::now() < deadline ? absl::OkStatus()
                                   : absl::DeadlineExceededError("the call's timeout has passed");
  };
}

deadeye_context* deadeye_open() {
  try {
    return new deadeye_context{.service = deadeye::c::SharedService()};
  } catch (...) {
    return nullptr;
  }
}

void deadeye_close(deadeye_context* context) { delete context; }

int deadeye_set_timeout(deadeye_context* context, double seconds) {
  return deadeye::c::Guarded(context, [&] {
    if (!(seconds >= 0)) {
      return deadeye::api::BadInput("timeout", absl::StrCat("is ", seconds, "; must be 0 or more"));
    }
    constexpr double kYear = 365 * 24 * 3600;  // The clock's sums must fit.
    context->timeout.reset();
    if (seconds > 0 && seconds < kYear) {
      context->timeout = std::chrono::duration_cast<deadeye_context::Clock::duration>(
          std::chrono::duration<double>(seconds));
    }
    return absl::OkStatus();
  });
}

const char* deadeye_error(const deadeye_context* context) {
  return context != nullptr ? context->error : "context: is null";
}

int deadeye_call_json(deadeye_context* context, const char* rpc, const char* request, size_t size,
                      const char** reply, size_t* reply_size) {
  return deadeye::c::Call(deadeye::api::Encoding::kJson, context, rpc, request, size, reply,
                          reply_size);
}

int deadeye_call_binary(deadeye_context* context, const char* rpc, const char* request, size_t size,
                        const char** reply, size_t* reply_size) {
  return deadeye::c::Call(deadeye::api::Encoding::kBinary, context, rpc, request, size, reply,
                          reply_size);
}
