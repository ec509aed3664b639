// The flags that are the command line's own, and not fields of a request.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "deadeye/client/cpp/options.h"
#include "server/level_files/level_file.h"

namespace deadeye::cli {

struct Options {
  using Value = std::optional<std::string>;  // A switch that is on holds empty text.

  Value json, help, version;
  Value server, timeout, token_file, tls, tls_ca, tls_cert, tls_key, tls_server_name;
  Value level;
  level_files::Flags level_flags;

  std::vector<std::string> operands;
  std::vector<Flag> request_flags;  // Every other flag.
};

struct OptionInfo {
  const char* name;
  const char* value_form;  // Null for a switch.
  const char* help;
  Options::Value Options::* member;
  bool needs_server = false;
};

inline constexpr auto kOptionTable = std::to_array<OptionInfo>({
    {"json", nullptr, "Print the whole response as JSON.", &Options::json},
    {"server", "ADDRESS", "Ask the gRPC server at HOST:PORT or unix:PATH. Unset: solve in process.",
     &Options::server},
    {"timeout", "TIME", "How long to wait for it, such as 500ms. Unset: 10s.", &Options::timeout,
     true},
    {"token_file", "FILE", "Holds its bearer token. Unset: $DEADEYE_TOKEN.", &Options::token_file,
     true},
    {"tls", nullptr, "Use TLS. Each flag below implies it.", &Options::tls, true},
    {"tls_ca", "FILE", "Who may vouch for the server, as PEM. Unset: the system's authorities.",
     &Options::tls_ca, true},
    {"tls_cert", "FILE", "This client's certificate, for mutual TLS.", &Options::tls_cert, true},
    {"tls_key", "FILE", "Its private key.", &Options::tls_key, true},
    {"tls_server_name", "NAME", "The name in the server's certificate. Unset: the address's host.",
     &Options::tls_server_name, true},
    {"level", "FILE", "A glTF, GLB, OBJ, PNG or RAW level for the request's world.",
     &Options::level},
    {"version", nullptr, "Print the version.", &Options::version},
    {"help", nullptr, "Print this. After a command, print its flags.", &Options::help},
});

absl::StatusOr<Options> ParseOptions(std::span<const std::string> words);

// The error for a flag, with the nearest of the options and of `field_flags`.
absl::Status NoSuchFlag(const std::string& name, std::vector<std::string> field_flags = {});

// How to reach the server, with the files read. Unset to solve in process.
absl::StatusOr<std::optional<ClientOptions>> ServerOptions(const Options& options);

}  // namespace deadeye::cli
