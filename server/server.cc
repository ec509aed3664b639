#include "server/server.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "server/grpc/grpc_transport.h"
#include "server/http/cors.h"
#include "server/http/http_transport.h"
#include "server/level_files/level_dir.h"
#include "server/runtime/cores.h"
#include "server/runtime/log.h"

namespace deadeye::server {
namespace {

// Before connections close: for the last answers to arrive, and for clients that watch the
// server's health to turn away.
constexpr absl::Duration kPartingTime = absl::Milliseconds(250);

// Neither transport's idle clients must be able to take the descriptors that the other needs. The
// usual soft limit of 1,024 is too low for that; where the hard limit is too, HTTP gets at most
// half.
void FitDescriptorLimit(Options& options) {
  constexpr int64_t kOwnDescriptors = 24;
  constexpr int64_t kDescriptorsPerGrpcConnection = 2;  // Its own, and its share of a loop's.
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  const rlimit raised{.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;
  const auto cut = [](const char* flag, int& connections, int64_t room) {
    if (connections <= room) return;
    connections = static_cast<int>(std::max<int64_t>(room, 1));
    Log(Severity::kWarning,
        absl::StrCat("--", flag, " is cut to ", connections, ", by the limit on open files"));
  };
  auto left = static_cast<int64_t>(std::min<rlim_t>(limit.rlim_cur, INT64_MAX));
  if (!options.http_listen.empty()) {
    cut("max_http_connections", options.max_http_connections, left / 2);
    left -= options.max_http_connections;
  }
  cut("max_grpc_connections", options.max_grpc_connections,
      (left - kOwnDescriptors) / kDescriptorsPerGrpcConnection);
}

// The budgets, and room for the largest ordinary calls on each worker and each transport.
int64_t DefaultMemoryBytes(const Options& options) {
  const api::Limits& limits = options.limits;
  const int64_t call = 4 * std::max(limits.max_request_bytes, limits.max_response_bytes);
  return options.max_buffered_bytes + options.max_stream_world_bytes + limits.max_level_bytes +
         (options.threads + 2) * call;
}

absl::Status LoadLevels(const Options& options, api::LevelStore& store) {
  const auto given = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  const auto names = level_files::LoadLevelDir({options.level_dir,
                                                options.level_up,
                                                options.level_forward,
                                                {.scale = given(options.level_scale),
                                                 .axes = given(options.level_axes),
                                                 .origin = given(options.level_origin),
                                                 .cell_size = given(options.level_cell_size),
                                                 .height = given(options.level_height),
                                                 .columns = given(options.level_columns)}},
                                               store);
  if (!names.ok()) return names.status();
  for (const std::string& name : *names) Log(Severity::kInfo, "loaded the level " + name);
  if (names->empty() && !options.level_dir.empty()) {
    Log(Severity::kWarning, "--level_dir has no level files");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Options options) {
  absl::StatusOr<Security> security = Security::Load(options);
  if (!security.ok()) return security.status();
  if (absl::Status origins = CheckOrigins(options.cors_origins); !origins.ok()) return origins;
  if (options.threads == 0) options.threads = UsableCores();
  if (options.max_memory_bytes == 0) options.max_memory_bytes = DefaultMemoryBytes(options);
  FitDescriptorLimit(options);

  std::unique_ptr<Server> server(new Server(options, *std::move(security)));
  const bool http = !options.http_listen.empty();
  absl::Status status = LoadLevels(options, server->runtime_.dispatcher.service().levels());
  if (status.ok()) status = server->Listen("listen", options.listen, StartGrpc);
  if (status.ok() && http) status = server->Listen("http_listen", options.http_listen, StartHttp);
  if (!status.ok()) return status;

  Log(Severity::kInfo, absl::StrCat("running with --threads=", options.threads,
                                    " --max_memory_bytes=", options.max_memory_bytes));
  server->Announce("gRPC", server->transports_.front()->address());
  if (http) server->Announce("HTTP", server->transports_.back()->address());
  return server;
}

Server::Server(Options options, Security security)
    : runtime_(std::move(options), std::move(security)) {}

Server::~Server() { runtime_.dispatcher.Stop(); }

void Server::Drain() {
  runtime_.lifecycle.BeginShutdown();
  if (const int left = runtime_.lifecycle.WaitForCalls(runtime_.options.shutdown_grace)) {
    Log(Severity::kWarning, absl::StrCat("calls cut off at the end of --shutdown_grace: ", left));
  }
  runtime_.dispatcher.Stop();
  absl::SleepFor(kPartingTime);
}

absl::Status Server::Listen(const std::string& flag, const std::string& address, Starter start) {
  const absl::StatusOr<Address> resolved = Address::Resolve(address);
  absl::StatusOr<std::unique_ptr<Transport>> transport =
      resolved.status().ok() ? start(runtime_, *resolved) : resolved.status();
  if (!transport.ok()) {
    return {transport.status().code(),
            absl::StrCat("--", flag, "=", address, ": ", transport.status().message())};
  }
  transports_.push_back(*std::move(transport));
  return absl::OkStatus();
}

void Server::Announce(const std::string& protocol, const Address& address) const {
  const Security& security = runtime_.security;
  Log(Severity::kInfo, absl::StrCat(protocol, " listening on ", address.ToString(),
                                    security.tls() ? " with TLS" : ""));
  if (address.IsLocal() || security.tls()) return;
  const std::string exposed = protocol + " listens beyond loopback without TLS";
  if (security.has_token()) {
    Log(Severity::kInfo, exposed + ", so the token travels in the clear: see --tls_cert");
  } else {
    Log(Severity::kWarning,
        exposed + " or a token, so anyone who can reach it can call it: see --token_file");
  }
}

}  // namespace deadeye::server
