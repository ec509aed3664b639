#include "server/flags.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "absl/flags/usage.h"
#include "absl/flags/usage_config.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "server/level_files/level_file.h"

namespace {

using deadeye::api::kLimitTable;
using deadeye::api::LimitInfo;
using deadeye::api::Limits;
using deadeye::server::Options;

std::string LevelHelp(std::string_view name) {
  using deadeye::level_files::FlagInfo;
  return std::ranges::find(deadeye::level_files::kFlagTable, name, &FlagInfo::name)->help;
}

std::string LimitHelp(std::string_view name) {
  return std::string(std::ranges::find(kLimitTable, name, &LimitInfo::name)->help);
}

}  // namespace

#define OPTION_FLAG(name, help) ABSL_FLAG(decltype(Options::name), name, Options().name, help)
#define LEVEL_FLAG(name) OPTION_FLAG(name, LevelHelp(#name))
#define LIMIT_FLAG(name) ABSL_FLAG(int64_t, name, Limits().name, LimitHelp(#name))

OPTION_FLAG(listen, "Where to serve gRPC: HOST:PORT or unix:PATH. Port 0 takes any free port.");
OPTION_FLAG(http_listen, "Where to serve JSON, metrics and the playground. Empty turns it off.");
OPTION_FLAG(tls_cert, "A PEM certificate chain. With --tls_key, both transports use TLS.");
OPTION_FLAG(tls_key, "The certificate's PEM private key, unencrypted.");
OPTION_FLAG(tls_client_ca, "PEM authorities, one of which must have signed each client's own.");
OPTION_FLAG(token_file, "A file with the bearer token that calls and /metrics must present.");
OPTION_FLAG(cors_origins, "The origins whose pages may call from a browser, with commas, or *.");
OPTION_FLAG(log_format, "text or json.");
OPTION_FLAG(log_level, "debug, info, warning or error. Only debug logs each call.");
OPTION_FLAG(threads,
            "How many cores to use. 0 is all that the process may run on, or its CPU quota.");
OPTION_FLAG(max_queued_calls, "The most calls that wait in each queue for a worker.");
OPTION_FLAG(max_open_streams, "The most StreamBatches calls at once, and the most health watches.");
OPTION_FLAG(max_calls_per_connection, "The most calls at once on one gRPC connection.");
OPTION_FLAG(max_grpc_connections, "Past this, the gRPC client that is quietest is closed.");
OPTION_FLAG(max_http_connections, "Past this, the HTTP client that has stalled longest is closed.");
OPTION_FLAG(max_buffered_bytes, "The memory for requests in hand and answers not yet taken.");
OPTION_FLAG(max_stream_world_bytes, "The memory for the worlds of all streams.");
OPTION_FLAG(max_memory_bytes, "The memory for the whole process. 0 follows the other flags.");
OPTION_FLAG(
    max_connection_age,
    "When gRPC clients reconnect, to find new replicas. 0 is 5m, or inf on a local address.");
OPTION_FLAG(grpc_timeout, "The time to send a whole gRPC message, and to take an answer.");
OPTION_FLAG(http_timeout, "The time to send a whole HTTP request, and to take a response.");
OPTION_FLAG(http_idle_timeout, "How long an HTTP connection stays open between requests.");
OPTION_FLAG(shutdown_grace, "How long the calls in flight get after SIGTERM.");
OPTION_FLAG(level_dir,
            "A folder of glTF, GLB, OBJ, PNG and RAW levels, each named as its file is.");
OPTION_FLAG(level_up, "Their world's up, as X,Y,Z. Unset: 0,1,0.");
OPTION_FLAG(level_forward, "Their world's forward, as X,Y,Z. Unset: as in a request.");
LEVEL_FLAG(level_axes);
LEVEL_FLAG(level_scale);
LEVEL_FLAG(level_origin);
LEVEL_FLAG(level_cell_size);
LEVEL_FLAG(level_height);
LEVEL_FLAG(level_columns);

LIMIT_FLAG(max_request_bytes);
LIMIT_FLAG(max_response_bytes);
LIMIT_FLAG(max_json_depth);
LIMIT_FLAG(max_volley_shots);
LIMIT_FLAG(max_batch_queries);
LIMIT_FLAG(max_obstacles);
LIMIT_FLAG(max_waypoints);
LIMIT_FLAG(max_trajectory_points);
LIMIT_FLAG(max_bodies);
LIMIT_FLAG(max_observations);
LIMIT_FLAG(max_name_bytes);
LIMIT_FLAG(max_request_messages);
LIMIT_FLAG(max_steps_per_shot);
LIMIT_FLAG(max_steps_per_call);
LIMIT_FLAG(max_level_bytes);
static_assert(kLimitTable.size() == 15, "Give each limit a flag");

namespace deadeye::server {
namespace {

constexpr char kUsage[] = R"(Tells a game where to aim, over gRPC and as JSON over HTTP.

Usage: deadeye-server [--flag=value]... [--flagfile=FILE] [--version]

  deadeye-server
  deadeye-server --listen=unix:/run/deadeye.sock --http_listen=
  deadeye-server --listen=0.0.0.0:50051 --tls_cert=cert.pem --tls_key=key.pem --token_file=token
)";

struct Section {
  const char* title;
  const char* flags;
};

constexpr Section kSections[] = {
    {"Addresses", "listen http_listen"},
    {"Security", "tls_cert tls_key tls_client_ca token_file cors_origins"},
    {"Levels",
     "level_dir level_up level_forward level_axes level_scale level_origin level_cell_size "
     "level_height level_columns"},
    {"Log", "log_format log_level"},
    {"Capacity",
     "threads max_queued_calls max_open_streams max_calls_per_connection max_grpc_connections "
     "max_http_connections max_buffered_bytes max_stream_world_bytes max_memory_bytes"},
    {"Times, such as 500ms, 10s or 5m",
     "max_connection_age grpc_timeout http_timeout http_idle_timeout shutdown_grace"},
};

constexpr int kMaxThreads = 1'024;
constexpr int kMaxInt = std::numeric_limits<int>::max();
constexpr int64_t kMaxAmount = 1'000'000'000'000'000;  // Far from overflow, however it is summed.
constexpr absl::Duration kShortestTime = absl::Milliseconds(1);
constexpr absl::Duration kLongestTime = absl::Hours(24);

// Abseil's own help is one alphabetical list, and some versions then exit with a failure.
void PrintHelp() {
  const auto print = [](const std::string& name) {
    const absl::CommandLineFlag& flag = *absl::FindCommandLineFlag(name);
    std::cout << "  --" << name << "=" << flag.DefaultValue() << "\n      " << flag.Help() << "\n";
  };
  std::cout << kUsage;
  for (const Section& section : kSections) {
    std::cout << "\n" << section.title << ":\n";
    for (const auto name : absl::StrSplit(section.flags, ' ')) print(std::string(name));
  }
  std::cout << "\nLimits on one call:\n";
  for (const LimitInfo& limit : kLimitTable) print(std::string(limit.name));
}

// Reads flags that have a range, and remembers the first that is outside it.
class RangeReader {
 public:
  template <typename T>
  T Read(const absl::CommandLineFlag& flag, T least, T most) {
    const T value = *flag.TryGet<T>();
    if (value < least || value > most) {
      status_.Update(absl::InvalidArgumentError(
          absl::StrCat("--", flag.Name(), "=", flag.CurrentValue(), ": must be from ",
                       absl::UnparseFlag<T>(least), " to ", absl::UnparseFlag<T>(most))));
    }
    return value;
  }

  template <typename T>
  T Read(const absl::Flag<T>& flag, std::type_identity_t<T> least, std::type_identity_t<T> most) {
    return Read<T>(absl::GetFlagReflectionHandle(flag), least, most);
  }

  const absl::Status& status() const { return status_; }

 private:
  absl::Status status_;
};

absl::Status ReadOptions(Options& options) {
  RangeReader reader;
  for (const LimitInfo& limit : kLimitTable) {
    options.limits.*limit.member = reader.Read<int64_t>(
        *absl::FindCommandLineFlag(std::string(limit.name)), 1,
        limit.name.starts_with("max_steps") || limit.name == "max_level_bytes" ? kMaxAmount
                                                                               : kMaxInt);
  }
  options = {
      .listen = absl::GetFlag(FLAGS_listen),
      .http_listen = absl::GetFlag(FLAGS_http_listen),
      .tls_cert = absl::GetFlag(FLAGS_tls_cert),
      .tls_key = absl::GetFlag(FLAGS_tls_key),
      .tls_client_ca = absl::GetFlag(FLAGS_tls_client_ca),
      .token_file = absl::GetFlag(FLAGS_token_file),
      .cors_origins = absl::GetFlag(FLAGS_cors_origins),
      .log_format = absl::GetFlag(FLAGS_log_format),
      .log_level = absl::GetFlag(FLAGS_log_level),
      .threads = reader.Read(FLAGS_threads, 0, kMaxThreads),
      .max_queued_calls = reader.Read(FLAGS_max_queued_calls, 0, kMaxInt),
      .max_open_streams = reader.Read(FLAGS_max_open_streams, 1, kMaxInt),
      .max_calls_per_connection = reader.Read(FLAGS_max_calls_per_connection, 1, kMaxInt),
      .max_grpc_connections = reader.Read(FLAGS_max_grpc_connections, 1, kMaxInt),
      .max_http_connections = reader.Read(FLAGS_max_http_connections, 1, kMaxInt),
      .max_buffered_bytes =
          reader.Read(FLAGS_max_buffered_bytes, options.limits.max_request_bytes, kMaxAmount),
      .max_stream_world_bytes = reader.Read(FLAGS_max_stream_world_bytes, 1, kMaxAmount),
      .max_memory_bytes = reader.Read(FLAGS_max_memory_bytes, 0, kMaxAmount),
      .max_connection_age =
          reader.Read(FLAGS_max_connection_age, absl::ZeroDuration(), absl::InfiniteDuration()),
      .grpc_timeout = reader.Read(FLAGS_grpc_timeout, kShortestTime, kLongestTime),
      .http_timeout = reader.Read(FLAGS_http_timeout, kShortestTime, kLongestTime),
      .http_idle_timeout = reader.Read(FLAGS_http_idle_timeout, kShortestTime, kLongestTime),
      .shutdown_grace = reader.Read(FLAGS_shutdown_grace, absl::ZeroDuration(), kLongestTime),
      .limits = options.limits,
      .level_dir = absl::GetFlag(FLAGS_level_dir),
      .level_up = absl::GetFlag(FLAGS_level_up),
      .level_forward = absl::GetFlag(FLAGS_level_forward),
      .level_axes = absl::GetFlag(FLAGS_level_axes),
      .level_scale = absl::GetFlag(FLAGS_level_scale),
      .level_origin = absl::GetFlag(FLAGS_level_origin),
      .level_cell_size = absl::GetFlag(FLAGS_level_cell_size),
      .level_height = absl::GetFlag(FLAGS_level_height),
      .level_columns = absl::GetFlag(FLAGS_level_columns),
  };
  return reader.status();
}

}  // namespace

absl::Status ParseFlags(int argc, char** argv, Options& options) {
  if (std::any_of(argv + 1, argv + argc, [](std::string_view argument) {
        return argument == "--help" || argument == "-help" || argument == "-h";
      })) {
    PrintHelp();
    std::exit(EXIT_SUCCESS);
  }
  absl::SetProgramUsageMessage(kUsage);
  absl::FlagsUsageConfig config;
  config.version_string = [] { return "deadeye-server " DEADEYE_VERSION "\n"; };
  absl::SetFlagsUsageConfig(config);

  const std::vector<char*> words = absl::ParseCommandLine(argc, argv);
  absl::Status status = ReadOptions(options);
  if (words.size() > 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("unexpected argument '", words[1], "': --help lists the flags"));
  }
  return status;
}

}  // namespace deadeye::server
