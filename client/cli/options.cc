#include "client/cli/options.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "client/cli/text_file.h"

namespace deadeye::cli {
namespace {

const OptionInfo* FindOption(const std::string& name) {
  for (const OptionInfo& option : kOptionTable) {
    if (NameKey(option.name) == NameKey(name == "h" ? "help" : name)) return &option;
  }
  return nullptr;
}

bool IsSwitch(const std::string& name) {
  const OptionInfo* option = FindOption(name);
  return option && !option->value_form;
}

absl::Status BadOption(const std::string& name, const std::string& problem) {
  return absl::InvalidArgumentError(absl::StrCat("--", name, ": ", problem));
}

}  // namespace

absl::StatusOr<Options> ParseOptions(std::span<const std::string> words) {
  Arguments arguments = SplitArguments(words, IsSwitch);
  Options options{.operands = std::move(arguments.operands)};
  for (const Flag& flag : arguments.flags) {
    const OptionInfo* option = FindOption(flag.name);
    const auto* of_level = std::ranges::find(level_files::kFlagTable, NameKey(flag.name),
                                             [](const auto& info) { return NameKey(info.name); });
    if (of_level != level_files::kFlagTable.end()) {
      options.level_flags.*of_level->member = flag.value.value_or("");
    } else if (!option) {
      options.request_flags.push_back(flag);
    } else if (option->value_form) {
      if (flag.value.value_or("").empty()) {
        return BadOption(flag.name, absl::StrCat("has no value; give ", option->value_form));
      }
      options.*option->member = flag.value;
    } else {
      bool on = true;
      if (flag.value && !absl::SimpleAtob(*flag.value, &on)) {
        return BadOption(flag.name, "takes no value but true or false");
      }
      options.*option->member = on ? Options::Value("") : std::nullopt;
    }
  }
  return options;
}

absl::Status NoSuchFlag(const std::string& name, std::vector<std::string> field_flags) {
  for (const OptionInfo& option : kOptionTable) field_flags.emplace_back(option.name);
  for (const auto& flag : level_files::kFlagTable) field_flags.emplace_back(flag.name);
  return BadOption(name, "no such flag" + Suggestion(name, field_flags, "--"));
}

absl::StatusOr<std::optional<ClientOptions>> ServerOptions(const Options& options) {
  if (!options.server) {
    for (const OptionInfo& option : kOptionTable) {
      if (option.needs_server && options.*option.member) {
        return BadOption(option.name, "needs --server");
      }
    }
    return std::optional<ClientOptions>();
  }
  if (options.server->starts_with("http://") || options.server->starts_with("https://")) {
    return BadOption("server", "is a URL; give the gRPC address, such as 127.0.0.1:50051");
  }
  ClientOptions client{.address = *options.server};

  const std::string wait = options.timeout.value_or("10s");
  absl::Duration timeout;
  if (!absl::ParseDuration(wait, &timeout) && !absl::ParseDuration(wait + "s", &timeout)) {
    return BadOption("timeout",
                     absl::StrCat("is \"", wait, "\"; give a time, such as 500ms or 2s"));
  }
  client.timeout = absl::ToChronoMilliseconds(timeout);
  if (options.timeout) client.level_timeout = client.timeout;

  if (const char* token = std::getenv("DEADEYE_TOKEN")) client.token = token;
  client.watch_health = false;  // For one call it would only cost a round trip.
  TlsOptions tls{.server_name = options.tls_server_name.value_or("")};
  for (const auto& [path, text] : {std::pair{&options.token_file, &client.token},
                                   {&options.tls_ca, &tls.ca_pem},
                                   {&options.tls_cert, &tls.certificate_pem},
                                   {&options.tls_key, &tls.key_pem}}) {
    if (!*path) continue;
    absl::StatusOr<std::string> contents = ReadTextFile(**path);
    if (!contents.ok()) return contents.status();
    if (contents->empty()) return absl::InvalidArgumentError(FileName(**path) + ": is empty");
    *text = *std::move(contents);
  }
  absl::StripAsciiWhitespace(&client.token);
  if (options.tls || options.tls_ca || options.tls_cert || options.tls_key ||
      options.tls_server_name) {
    client.tls = std::move(tls);
  }
  return std::optional(std::move(client));
}

}  // namespace deadeye::cli
