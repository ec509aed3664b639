#include "server/grpc/listener.h"

#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <limits>
#include <utility>

#include "absl/strings/str_replace.h"
#include "server/runtime/address.h"
#include "server/runtime/cores.h"

namespace deadeye::server {
namespace {

// A client on loopback sends some 20 MB between two looks.
constexpr std::chrono::milliseconds kLookInterval{10};
constexpr std::chrono::milliseconds kPauseAfterFailure{50};
// After this long with bytes that a client will not take, its connection is dropped.
constexpr int kStuckMilliseconds = 20'000;

void SetOption(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof(value));  // A Unix socket refuses TCP's.
}

tcp_info InfoOf(int socket) {
  tcp_info info{};
  socklen_t size = sizeof(info);
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info;
}

// The same text for an address as gRPC spells it and as the system does.
std::string PeerKey(const std::string& address) {
  return absl::StrReplaceAll(address, {{"ipv4:", ""},
                                       {"ipv6:", ""},
                                       {"::ffff:", ""},
                                       {"[", ""},
                                       {"]", ""},
                                       {"%5B", ""},
                                       {"%5D", ""}});
}

}  // namespace

void Listener::Start(std::function<void(int)> serve) {
  serve_ = std::move(serve);
  fcntl(socket_, F_SETFL, O_NONBLOCK);
  thread_ = std::thread(&Listener::Run, this);
}

std::shared_ptr<Intake> Listener::IntakeOf(const std::string& peer) {
  const std::string key = PeerKey(peer);
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find(connections_.rbegin(), connections_.rend(), key, &Connection::peer);
  return found != connections_.rend() ? found->intake : std::make_shared<Intake>();
}

void Listener::StopHearing() {
  stopping_ = true;
  if (thread_.joinable()) thread_.join();
  close(socket_);
  for (const Connection& connection : connections_) {
    SetOption(connection.socket, SOL_SOCKET, SO_RCVLOWAT, std::numeric_limits<int>::max());
  }
}

void Listener::CloseConnections() {
  while (!connections_.empty()) Close(connections_.size() - 1);
}

void Listener::Run() {
  AskForPromptTurns();
  std::vector<pollfd> polled;
  for (Clock::time_point last_look = Clock::now(); !stopping_;) {
    // A connection asks for no event, so it reports only its end.
    polled.clear();
    for (const Connection& connection : connections_) polled.push_back({.fd = connection.socket});
    polled.push_back({.fd = socket_, .events = POLLIN});
    if (poll(polled.data(), polled.size(), kLookInterval.count()) < 0) {
      std::this_thread::sleep_for(kPauseAfterFailure);
    }
    for (size_t i = connections_.size(); i-- > 0;) {
      if (polled[i].revents != 0) Close(i);
    }
    if (polled.back().revents != 0) Accept();
    if (const Clock::time_point now = Clock::now(); now - last_look >= kLookInterval) {
      LimitUnfinishedBytes(now - std::exchange(last_look, now));
    }
  }
}

void Listener::Accept() {
  const int socket = accept4(socket_, nullptr, nullptr, SOCK_NONBLOCK);
  const int second = socket >= 0 ? dup(socket) : -1;
  if (second < 0) {
    const bool exhausted = errno != EAGAIN && errno != ECONNABORTED;
    if (socket >= 0) close(socket);
    if (exhausted) std::this_thread::sleep_for(kPauseAfterFailure);  // Or it would spin.
    return;
  }
  TuneConnection(socket);
  SetOption(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, kStuckMilliseconds);
  const Address peer = Address::OfPeer(socket);
  {
    const std::lock_guard lock(mutex_);
    connections_.push_back({second, peer.family() == AF_UNIX ? "" : PeerKey(peer.ToString()),
                            std::make_shared<Intake>()});
  }
  serve_(socket);
  if (std::ssize(connections_) > options_.max_grpc_connections) CloseQuietest();
}

void Listener::Close(size_t index) {
  shutdown(connections_[index].socket, SHUT_RDWR);  // gRPC sees it, and closes its own descriptor.
  close(connections_[index].socket);
  const std::lock_guard lock(mutex_);
  connections_.erase(connections_.begin() + static_cast<std::ptrdiff_t>(index));
}

// Of equals, as all are on a Unix socket, the newest goes.
void Listener::CloseQuietest() {
  std::pair<uint32_t, size_t> quietest;
  for (size_t i = 0; i < connections_.size(); ++i) {
    quietest = std::max(quietest, {InfoOf(connections_[i].socket).tcpi_last_data_recv, i});
  }
  Close(quietest.second);
}

void Listener::LimitUnfinishedBytes(Clock::duration since_last_time) {
  std::vector<std::pair<int64_t, size_t>> holders;
  int64_t total = 0;
  for (size_t i = 0; i < connections_.size(); ++i) {
    const auto received = static_cast<int64_t>(InfoOf(connections_[i].socket).tcpi_bytes_received);
    const int64_t bytes = connections_[i].intake->UnfinishedBytes(received, since_last_time);
    if (bytes > 0) holders.emplace_back(bytes, i);
    total += bytes;
  }
  std::ranges::sort(holders);
  for (; total > max_unfinished_bytes_; holders.pop_back()) {
    const auto [bytes, index] = holders.back();
    total -= bytes;
    const Connection& connection = connections_[index];
    const absl::Status why = OverloadedError("max_buffered_bytes", options_.max_buffered_bytes);
    // Calls of reflection are gRPC's own.
    if (!connection.intake->CancelCalls(why)) shutdown(connection.socket, SHUT_RDWR);
  }
}

}  // namespace deadeye::server
