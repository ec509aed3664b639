#include "server/runtime/log.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/stubs/common.h"
#include "spdlog/logger.h"
#include "spdlog/sinks/stdout_sinks.h"

// Protobuf moved from logging of its own to Abseil's.
#define DEADEYE_PROTOBUF_HAS_OWN_LOG (GOOGLE_PROTOBUF_VERSION < 4022000)

#if DEADEYE_PROTOBUF_HAS_OWN_LOG
#include "google/protobuf/stubs/logging.h"
#else
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#endif

namespace deadeye::server {
namespace {

// Both in the order of Severity.
constexpr std::array<std::string_view, 4> kLevelNames = {"debug", "info", "warning", "error"};
constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                spdlog::level::err};

constexpr char kTextPattern[] = "%Y-%m-%dT%H:%M:%S.%eZ %l: %v";
constexpr char kJsonPattern[] = R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":"%v"})";

struct State {
  spdlog::logger logger{"deadeye", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  bool json = false;
};

// Never destroyed: threads may log while the process exits.
State& TheLog() {
  static auto* const state = new State;
  return *state;
}

std::string Escape(std::string_view text, bool json) {
  std::string escaped;
  for (const unsigned char byte : text) {
    if (!absl::ascii_isprint(byte)) {
      absl::StrAppend(&escaped, json ? "\\u00" : "\\x", absl::Hex(byte, absl::kZeroPad2));
      continue;
    }
    if (byte == '\\' || (json && byte == '"')) escaped += '\\';
    escaped += static_cast<char>(byte);
  }
  return escaped;
}

// Any caller can make Protobuf complain, with bad UTF-8, so that is debug.
void LogForLibrary(const std::string& message, bool fatal) {
  Log(fatal ? Severity::kError : Severity::kDebug, message);
}

void CaptureLibraryLogs() {
#if DEADEYE_PROTOBUF_HAS_OWN_LOG
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel level, const char*, int, const std::string& message) {
        LogForLibrary(message, level == google::protobuf::LOGLEVEL_FATAL);
      });
#else
  struct Sink : absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      LogForLibrary(std::string(entry.text_message()),
                    entry.log_severity() == absl::LogSeverity::kFatal);
    }
  };
  static auto* const sink = new Sink;
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfinity);
  absl::AddLogSink(sink);
#endif
}

}  // namespace

absl::Status StartLog(std::string_view format, std::string_view level) {
  State& log = TheLog();
  log.json = format == "json";
  log.logger.set_pattern(log.json ? kJsonPattern : kTextPattern, spdlog::pattern_time_type::utc);
  if (!log.json && format != "text") {
    return absl::InvalidArgumentError(
        absl::StrCat("--log_format=", std::string(format), ": must be text or json"));
  }
  const auto* const found = std::ranges::find(kLevelNames, level);
  if (found == kLevelNames.end()) {
    return absl::InvalidArgumentError(absl::StrCat("--log_level=", std::string(level),
                                                   ": must be debug, info, warning or error"));
  }
  log.logger.set_level(kLevels[found - kLevelNames.begin()]);
  CaptureLibraryLogs();
  return absl::OkStatus();
}

bool LogEnabled(Severity severity) {
  return TheLog().logger.should_log(kLevels[static_cast<int>(severity)]);
}

void Log(Severity severity, std::string_view message) {
  if (!LogEnabled(severity)) return;
  State& log = TheLog();
  const std::string line = Escape(message, log.json);
  log.logger.log(kLevels[static_cast<int>(severity)], spdlog::string_view_t(line));
}

}  // namespace deadeye::server
