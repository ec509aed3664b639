#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>

#include "server/flags.h"
#include "server/runtime/log.h"
#include "server/runtime/process.h"
#include "server/runtime/time_slices.h"
#include "server/server.h"

namespace deadeye::server {
namespace {

absl::Status Run(int argc, char** argv) {
  // Blocked before any thread starts, so that they all leave these signals to the loop below.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  TuneProcess();

  Options options;
  absl::Status status = ParseFlags(argc, argv, options);
  status.Update(StartLog(options.log_format, options.log_level));
  if (!status.ok()) return status;
  const auto server = Server::Start(options);
  if (!server.ok()) return server.status();
  Log(Severity::kInfo, "deadeye-server " DEADEYE_VERSION " is ready");

  constexpr timespec kTrimInterval{.tv_nsec = 200'000'000};
  Courtesy courtesy(/*niceness=*/0);
  for (MemoryTrimmer trimmer; sigtimedwait(&stop_signals, nullptr, &kTrimInterval) < 0;) {
    if (errno == EAGAIN) courtesy.During([&] { trimmer.TrimIfGrown(); });
  }
  Log(Severity::kInfo, "shutting down: finishing the calls in flight");
  // From here on, Ctrl-C ends the process at once.
  sigdelset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
  (*server)->Drain();
  return absl::OkStatus();
}

}  // namespace
}  // namespace deadeye::server

int main(int argc, char** argv) {
  namespace server = deadeye::server;
  const absl::Status status = server::Run(argc, argv);
  if (status.ok()) return EXIT_SUCCESS;
  server::Log(server::Severity::kError, std::string(status.message()));
  return EXIT_FAILURE;
}
