#include "server/http/routes.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "server/http/cors.h"
#include "server/http/openapi.h"
#include "server/http/playground.h"

namespace deadeye::server {
namespace {

constexpr std::string_view kRpcPrefix = "/v1/";
constexpr std::string_view kPlainText = "text/plain; charset=utf-8";

int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kOutOfRange:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kDeadlineExceeded:
      return 408;
    case absl::StatusCode::kResourceExhausted:
      return 413;  // The call asks too much. 429 would invite a retry that cannot succeed.
    case absl::StatusCode::kCancelled:
      return 499;
    case absl::StatusCode::kUnimplemented:
      return 501;
    case absl::StatusCode::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

HttpResponse WrongMethod(std::string_view allowed) {
  HttpResponse response = ErrorResponse(
      absl::UnimplementedError("this path takes only " + std::string(allowed)), /*status=*/405);
  response.headers.emplace_back("Allow", allowed);
  return response;
}

HttpResponse NotFound() {
  std::string message =
      "no such path; there are GET /, /healthz, /metrics and /openapi.json, and POST";
  for (int i = 0; i < api::kRpcCount; ++i) {
    const auto rpc = static_cast<api::Rpc>(i);
    if (rpc == api::Rpc::kStreamBatches) continue;
    absl::StrAppend(&message, i == 0 ? " " : ", ", "/v1/", std::string(api::RpcName(rpc)));
  }
  return ErrorResponse(absl::NotFoundError(message));
}

std::variant<api::Rpc, HttpResponse> RouteCall(api::Rpc rpc, const RequestHead& head,
                                               Runtime& runtime) {
  if (rpc == api::Rpc::kStreamBatches) {
    return ErrorResponse(
        absl::NotFoundError("StreamBatches needs gRPC; over HTTP, use /v1/ComputeBatch"));
  }
  if (head.method != "POST") return WrongMethod("POST");
  if (const absl::Status status = runtime.security.Authenticate(head.authorization); !status.ok()) {
    runtime.dispatcher.Refuse(rpc, status);
    return ErrorResponse(status);
  }
  if (!head.content_encoding.empty() && head.content_encoding != "identity") {
    const absl::Status status =
        absl::InvalidArgumentError("Content-Encoding: the body must not be compressed");
    runtime.dispatcher.Refuse(rpc, status);
    return ErrorResponse(status, /*status=*/415);
  }
  return rpc;
}

HttpResponse HealthPage(const RequestHead& /*head*/, Runtime& runtime) {
  if (runtime.lifecycle.stopping()) {
    return {.status = 503, .content_type = kPlainText, .body = "NOT_SERVING\n"};
  }
  return {.content_type = kPlainText, .body = "SERVING\n"};
}

HttpResponse MetricsPage(const RequestHead& head, Runtime& runtime) {
  const absl::Status status = runtime.security.Authenticate(head.authorization);
  if (!status.ok()) return ErrorResponse(status);
  runtime.dispatcher.MeasureMemory();
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
          .body = runtime.metrics.Render()};
}

// A browser cannot send a token for the page itself, which holds nothing of this server's.
HttpResponse PlaygroundPage(const RequestHead& /*head*/, Runtime& /*runtime*/) {
  static const std::string* const policy = new std::string(ContentSecurityPolicy(PlaygroundHtml()));
  return {.content_type = "text/html; charset=utf-8",
          .body = std::string(PlaygroundHtml()),
          .headers = {{"Content-Security-Policy", *policy}, {"Referrer-Policy", "no-referrer"}}};
}

HttpResponse OpenApiPage(const RequestHead& /*head*/, Runtime& /*runtime*/) {
  return {.body = OpenApiJson()};
}

// A target may also be a whole URL, as a client sends it to a proxy.
std::string_view PathOf(std::string_view target) {
  target = target.substr(0, target.find('?'));
  const size_t scheme_end = target.find("://");
  if (target.starts_with('/') || scheme_end == std::string_view::npos) return target;
  const size_t path = target.find('/', scheme_end + 3);
  return path == std::string_view::npos ? "/" : target.substr(path);
}

struct Page {
  std::string_view path;
  HttpResponse (*get)(const RequestHead&, Runtime&);
};

constexpr Page kPages[] = {{"/", PlaygroundPage},
                           {"/healthz", HealthPage},
                           {"/metrics", MetricsPage},
                           {"/openapi.json", OpenApiPage}};

}  // namespace

std::variant<api::Rpc, HttpResponse> Route(const RequestHead& head, Runtime& runtime) {
  if (head.method == "OPTIONS" && !head.origin.empty()) {
    return Preflight(head, runtime.options.cors_origins);
  }
  const std::string_view path = PathOf(head.target);
  if (path.starts_with(kRpcPrefix)) {
    const std::optional<api::Rpc> rpc = api::FindRpc(path.substr(kRpcPrefix.size()));
    if (rpc) return RouteCall(*rpc, head, runtime);
  }
  for (const Page& page : kPages) {
    if (path != page.path) continue;
    if (head.method != "GET" && head.method != "HEAD") return WrongMethod("GET, HEAD");
    return page.get(head, runtime);
  }
  return NotFound();
}

HttpResponse CallResponse(absl::StatusOr<api::Reply> reply) {
  if (!reply.ok()) return ErrorResponse(reply.status());
  return {.body = std::move(reply->body)};
}

HttpResponse ErrorResponse(const absl::Status& error) {
  return ErrorResponse(error, HttpStatusOf(error.code()));
}

HttpResponse ErrorResponse(const absl::Status& error, int status) {
  HttpResponse response{.status = status, .body = api::ErrorJson(error)};
  if (absl::IsUnauthenticated(error)) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (absl::IsUnavailable(error)) response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace deadeye::server
