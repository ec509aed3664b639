#include "server/grpc/listener.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <limits>
#include <utility>

namespace deadeye::server {
namespace {

constexpr int kPauseMilliseconds = 50;
// After this long with bytes that a client will not take, its connection is dropped.
constexpr int kStuckMilliseconds = 20'000;

void SetOption(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof(value));  // A Unix socket refuses TCP's.
}

uint32_t MillisecondsOfSilence(const pollfd& connection) {
  tcp_info info{};
  socklen_t size = sizeof(info);
  getsockopt(connection.fd, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_last_data_recv;
}

void Close(const pollfd& connection) {
  shutdown(connection.fd, SHUT_RDWR);  // gRPC sees it, and closes its own descriptor.
  close(connection.fd);
}

}  // namespace

Listener::Listener(int socket, int max_connections, std::function<void(int)> serve)
    : max_connections_(max_connections),
      serve_(std::move(serve)),
      sockets_{{.fd = socket, .events = POLLIN}} {
  fcntl(socket, F_SETFL, O_NONBLOCK);
  thread_ = std::thread(&Listener::Run, this);
}

Listener::~Listener() { std::ranges::for_each(sockets_, Close); }

void Listener::StopHearing() {
  stopping_ = true;
  thread_.join();
  close(sockets_.front().fd);
  sockets_.erase(sockets_.begin());
  for (const pollfd& connection : sockets_) {
    SetOption(connection.fd, SOL_SOCKET, SO_RCVLOWAT, std::numeric_limits<int>::max());
  }
}

void Listener::Run() {
  while (!stopping_) {
    const int ready = poll(sockets_.data(), sockets_.size(), kPauseMilliseconds);
    if (ready < 0) std::this_thread::sleep_for(std::chrono::milliseconds(kPauseMilliseconds));
    if (ready <= 0) continue;
    // A connection asks for no event, so it reports only its end.
    const auto ended = std::stable_partition(sockets_.begin() + 1, sockets_.end(),
                                             [](const pollfd& one) { return one.revents == 0; });
    std::for_each(ended, sockets_.end(), [](const pollfd& one) { close(one.fd); });
    sockets_.erase(ended, sockets_.end());
    if (sockets_.front().revents != 0) Accept();
  }
}

void Listener::Accept() {
  const int connection = accept4(sockets_.front().fd, nullptr, nullptr, SOCK_NONBLOCK);
  const int second = connection >= 0 ? dup(connection) : -1;
  if (second < 0) {
    const bool exhausted = errno != EAGAIN && errno != ECONNABORTED;
    if (connection >= 0) close(connection);
    // Trying again at once would spin.
    if (exhausted) std::this_thread::sleep_for(std::chrono::milliseconds(kPauseMilliseconds));
    return;
  }
  SetOption(connection, IPPROTO_TCP, TCP_NODELAY, 1);
  SetOption(connection, IPPROTO_TCP, TCP_USER_TIMEOUT, kStuckMilliseconds);
  sockets_.push_back({.fd = second});
  serve_(connection);
  if (sockets_.size() - 1 > max_connections_) CloseQuietest();
}

// Of equals, as all are on a Unix socket, the newest goes.
void Listener::CloseQuietest() {
  size_t quietest = 0;
  uint32_t longest = 0;
  for (size_t i = 1; i < sockets_.size(); ++i) {
    const uint32_t silence = MillisecondsOfSilence(sockets_[i]);
    if (silence < longest) continue;
    longest = silence;
    quietest = i;
  }
  Close(sockets_[quietest]);
  sockets_.erase(sockets_.begin() + static_cast<std::ptrdiff_t>(quietest));
}

}  // namespace deadeye::server
