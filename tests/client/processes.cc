#include "tests/client/processes.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace deadeye::testing {
namespace {

pid_t Spawn(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot run " + command[0]);
  return pid;
}

}  // namespace

Scratch::Scratch() : folder_(std::filesystem::temp_directory_path() / "deadeye-XXXXXX") {
  if (!mkdtemp(folder_.data())) throw std::runtime_error("cannot make " + folder_);
}

Scratch::~Scratch() { std::filesystem::remove_all(folder_); }

std::string Scratch::Read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(Path(name)).rdbuf();
  return text.str();
}

std::string Scratch::Write(const std::string& name, const std::string& text) const {
  std::ofstream(Path(name)) << text;
  return Path(name);
}

void Scratch::MakeCertificate(const std::string& name) const {
  const pid_t pid = Spawn(
      {"openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
       "ec_paramgen_curve:prime256v1", "-subj", "/CN=" + name, "-addext",
       "subjectAltName=DNS:" + name, "-keyout", Path(name + ".key"), "-out", Path(name + ".crt")},
      Path("log"));
  int status = 0;
  if (waitpid(pid, &status, 0) != pid || status != 0) throw std::runtime_error(Read("log"));
}

Server::Server(std::vector<std::string> flags)
    : command_{DEADEYE_SERVER, "--listen=unix:" + scratch_.Path("socket"), "--http_listen="} {
  for (std::string& flag : flags) command_.push_back(std::move(flag));
  Start();
}

Server::~Server() { Stop(SIGKILL); }

void Server::Start() {
  const std::string announcement = "gRPC listening on ";
  pid_ = Spawn(command_, scratch_.Path("log"));
  for (int attempt = 0; attempt < 6'000; ++attempt) {
    const std::string log = scratch_.Read("log");
    if (const size_t at = log.find(announcement); at != std::string::npos && log.ends_with('\n')) {
      std::istringstream(log.substr(at + announcement.size())) >> address_;
      command_.push_back("--listen=" + address_);  // A restart keeps its port.
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  Stop(SIGKILL);
  throw std::runtime_error("the server did not start: " + scratch_.Read("log"));
}

void Server::Stop(int signal) {
  if (pid_ == 0) return;
  kill(pid_, signal);
  waitpid(pid_, nullptr, 0);
  pid_ = 0;
}

void Server::Drain() const { kill(pid_, SIGTERM); }

void Server::Freeze() const {
  if (pid_ == 0) return;
  kill(pid_, SIGSTOP);
  waitpid(pid_, nullptr, WUNTRACED);
}

void Server::Thaw() const {
  if (pid_ != 0) kill(pid_, SIGCONT);
}

}  // namespace deadeye::testing
