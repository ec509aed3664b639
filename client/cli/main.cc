// The `deadeye` command.

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/backend.h"
#include "client/cli/calibration_file.h"
#include "client/cli/commands.h"
#include "client/cli/help.h"
#include "client/cli/level_flags.h"
#include "client/cli/options.h"
#include "client/cli/report.h"
#include "client/cli/request.h"
#include "client/cli/table.h"
#include "client/cli/text_file.h"
#include "server/api/json.h"

namespace deadeye::cli {
namespace {

using absl::InvalidArgumentError;
using absl::StrCat;

// What the operands ask for.
struct Task {
  const Command* command = nullptr;
  std::optional<api::Rpc> rpc;
  std::optional<std::string> file;

  bool Is(std::string_view name) const { return command->name == name; }
};

absl::StatusOr<const Command*> FindCommand(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    if (name == command.name) return &command;
    names.emplace_back(command.name);
  }
  return InvalidArgumentError(
      StrCat(name, ": is not one of ", absl::StrJoin(names, ", "), Suggestion(name, names)));
}

// It also takes a name as gRPC tools and URLs give it: deadeye.v1.AimService/ComputeRange.
absl::StatusOr<api::Rpc> FindRpc(const std::string& path) {
  const std::string name = path.substr(path.find_last_of("/.") + 1);
  std::vector<std::string> names;
  for (int i = 0; i < api::kRpcCount; ++i) {
    names.emplace_back(api::RpcName(static_cast<api::Rpc>(i)));
    if (NameKey(name) == NameKey(names.back())) return static_cast<api::Rpc>(i);
  }
  return InvalidArgumentError(
      StrCat(path, ": is not one of ", absl::StrJoin(names, ", "), Suggestion(name, names)));
}

absl::StatusOr<Task> ReadOperands(const std::vector<std::string>& operands) {
  auto next = operands.begin();
  const absl::StatusOr<const Command*> command = FindCommand(*next++);
  if (!command.ok()) return command.status();
  Task task{.command = *command, .rpc = (*command)->rpc};
  if (task.Is("call") && next != operands.end()) {
    const absl::StatusOr<api::Rpc> rpc = FindRpc(*next++);
    if (!rpc.ok()) return rpc.status();
    task.rpc = *rpc;
  }
  if (task.Is("level") && next != operands.end() && *next++ != "put") {
    return InvalidArgumentError("usage: deadeye level put FILE");
  }
  if (*task.command->operands && next != operands.end()) task.file = *next++;
  if (next == operands.end()) return task;
  return InvalidArgumentError(
      StrCat(*next, ": is not a flag; write --name=value, with no spaces in the value"));
}

using Request = std::unique_ptr<google::protobuf::Message>;

absl::StatusOr<Request> BuildRequest(const Task& task, const std::vector<Flag>& flags,
                                     JsonWarnings& warnings) {
  if (task.Is("level") && !task.file) return InvalidArgumentError("usage: deadeye level put FILE");
  const bool needs_input = *task.command->operands && task.rpc != api::Rpc::kGetServerInfo;
  if (!task.rpc || (needs_input && !task.file && (flags.empty() || task.Is("calibrate")))) {
    return InvalidArgumentError(StrCat("usage: deadeye ", task.command->name, " ",
                                       task.command->operands, "; FILE is - for standard input"));
  }
  Request request = NewRequest(*task.rpc);
  if (task.file && !task.Is("level")) {
    const absl::StatusOr<std::string> text = ReadTextFile(*task.file);
    if (!text.ok()) return text.status();
    absl::Status status = task.Is("calibrate") ? MergeCalibrationFile(*text, *request, warnings)
                                               : MergeJson(*task.rpc, *text, *request, warnings);
    if (!status.ok()) return status;
  }
  absl::Status status = MergeFlags(*task.rpc, flags, *request, warnings);
  if (task.Is("calibrate")) status.Update(RequireStepAndGravity(*request));
  if (!status.ok()) return status;
  return request;
}

// Sends the request, after the level file that goes with it.
absl::StatusOr<std::string> Send(const Backend& backend, const Task& task, const Options& options,
                                 google::protobuf::Message& request) {
  if (task.Is("level") && options.level) return InvalidArgumentError("--level: give one file");
  const std::optional<std::string>& file = task.Is("level") ? task.file : options.level;
  for (const level_files::FlagInfo& flag : level_files::kFlagTable) {
    if (options.level_flags.*flag.member && !file) {
      return InvalidArgumentError(StrCat("--", flag.name, ": needs --level"));
    }
  }
  if (task.rpc == api::Rpc::kPutLevel) {
    auto& level = static_cast<v1::PutLevelRequest&>(request);
    if (file) {
      const absl::StatusOr<std::string> summary = AddLevelFile(*file, options, level);
      if (!summary.ok()) return summary.status();
      std::fprintf(stderr, "deadeye: %s\n", summary->c_str());
    }
    const auto stored = backend.PutLevel(std::move(level));
    return stored.ok() ? absl::StatusOr<std::string>(stored->SerializeAsString()) : stored.status();
  }
  if (file) {
    v1::World* world = WorldOf(request);
    if (world == nullptr) return InvalidArgumentError("--level: this request has no world");
    absl::StatusOr<v1::PutLevelRequest> level = LevelFor(*world, options);
    if (!level.ok()) return level.status();
    const auto stored = backend.PutLevel(*std::move(level));
    if (!stored.ok()) return stored.status();
    world->set_level_id(stored->level_id());
  }
  return backend.Call(*task.rpc, request.SerializeAsString());
}

absl::StatusOr<Report> Perform(const Task& task, const Options& options) {
  const absl::StatusOr<std::optional<ClientOptions>> server = ServerOptions(options);
  if (!server.ok()) return server.status();
  if (task.Is("health")) {
    if (!options.request_flags.empty()) return NoSuchFlag(options.request_flags.front().name);
    if (absl::Status status = CheckHealth(**server); !status.ok()) return status;
    return Report{.text = options.json ? "{\"status\": \"SERVING\"}\n" : "serving\n"};
  }
  JsonWarnings warnings;
  const absl::StatusOr<Request> request = BuildRequest(task, options.request_flags, warnings);
  if (!request.ok()) return request.status();
  const absl::StatusOr<Backend> backend = Backend::Create(*server);
  if (!backend.ok()) return backend.status();
  absl::StatusOr<std::string> response = Send(*backend, task, options, **request);
  if (!response.ok()) return response.status();
  api::AddWarnings(*task.rpc, std::move(warnings), *response);
  absl::StatusOr<Report> report = Describe(*task.rpc, *response);
  if (report.ok() && (options.json || task.Is("call"))) {
    report->text =
        EscapeUnicodeControls(api::ResponseToJson(*task.rpc, *response, /*indent=*/true));
    if (!report->text.ends_with('\n')) report->text += '\n';
    report->warnings.clear();  // The JSON holds them.
  }
  return report;
}

absl::StatusOr<Report> Run(Options& options) {
  if (!options.operands.empty() && options.operands.front() == "help") {
    options.operands.erase(options.operands.begin());
    options.help = "";
  }
  if (options.version) return Report{.text = "deadeye " DEADEYE_VERSION "\n"};
  if (options.operands.empty()) {
    if (options.help) return Report{.text = Overview()};
    std::fputs((Overview() + "\n").c_str(), stderr);
    return InvalidArgumentError("give a command");
  }
  const absl::StatusOr<Task> task = ReadOperands(options.operands);
  if (!task.ok()) return task.status();
  if (options.help) return Report{.text = CommandHelp(*task->command, task->rpc)};
  if (task->Is("health") && !options.server) options.server = ClientOptions{}.address;
  return Perform(*task, options);
}

void Complain(const std::string& message) {
  std::fprintf(stderr, "deadeye: %s\n", Printable(message).c_str());
}

// gRPC does not pass on why a server refused a TLS handshake, so the likely cause is named here.
const char* Hint(const absl::Status& status, const Options& options) {
  if (absl::IsUnauthenticated(status)) return "; see --token_file";
  const auto says = [&](const char* words) { return absl::StrContains(status.message(), words); };
  if (!absl::IsUnavailable(status)) return "";
  if (says("certificate verify failed") || says("CERTIFICATE_VERIFY_FAILED")) {
    return "; the server's certificate has expired, or --tls_ca does not vouch for it";
  }
  // Its words for it differ by version, and by when the refusal arrives.
  constexpr std::array kHungUp = {"Socket closed", "Connection reset",  "Broken pipe",
                                  "ALERT",         "End of TCP stream", "Endpoint read failed",
                                  "Unwrap failed"};
  if (std::ranges::none_of(kHungUp, says)) return "";
  if (options.tls_cert) {
    return "; it hung up, as it does when it refuses a client's certificate: check that --tls_cert "
           "has not expired, and that the server's --tls_client_ca signed it";
  }
  return options.tls || options.tls_ca || options.tls_server_name
             ? "; it hung up, as it does when it wants a client's certificate: see --tls_cert"
             : "; it hung up, as it does when it wants TLS: see --tls";
}

ExitCode Fail(const absl::Status& status, const Options& options) {
  if (options.json) std::puts(EscapeUnicodeControls(api::ErrorJson(status)).c_str());
  // A request that is too large or too heavy is the caller's to fix too.
  if (!options.server || absl::IsInvalidArgument(status) || absl::IsResourceExhausted(status) ||
      absl::IsNotFound(status)) {
    Complain(std::string(status.message()));
    return ExitCode::kBadInput;
  }
  Complain(StrCat("no answer from the server at ", *options.server, ": ", status.message(),
                  Hint(status, options)));
  return ExitCode::kNoServer;
}

ExitCode Main(const std::vector<std::string>& words) {
  absl::StatusOr<Options> options = ParseOptions(words);
  if (!options.ok()) return Fail(options.status(), {});
  const absl::StatusOr<Report> report = Run(*options);
  if (!report.ok()) return Fail(report.status(), *options);
  if (std::fputs(report->text.c_str(), stdout) == EOF || std::fflush(stdout) != 0) {
    return Fail(InvalidArgumentError("standard output: cannot be written"), {});
  }
  for (const std::string& warning : report->warnings) Complain("warning: " + warning);
  return report->exit_code;
}

}  // namespace
}  // namespace deadeye::cli

int main(int argc, char** argv) {
  return static_cast<int>(deadeye::cli::Main({argv + 1, argv + argc}));
}
