#include "server/runtime/address.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace deadeye::server {
namespace {

constexpr int kLastPort = 65'535;
constexpr int kLoopbackNetwork = 127;

absl::Status CannotListen() {
  return absl::UnavailableError("cannot listen there: " + std::system_category().message(errno));
}

}  // namespace

void TuneConnection(int socket) {
  // Left alone, the kernel takes megabytes for a slow reader: memory that no budget counts, and
  // milliseconds of copying that every other connection waits for.
  constexpr int kMostUnsentBytes = 64 << 10;
  for (const auto& [option, value] :
       {std::pair{TCP_NODELAY, 1}, {TCP_NOTSENT_LOWAT, kMostUnsentBytes}}) {
    setsockopt(socket, IPPROTO_TCP, option, &value, sizeof(value));  // A Unix socket refuses them.
  }
}

absl::StatusOr<Address> Address::Resolve(const std::string& text) {
  Address address;
  if (absl::string_view path = text; absl::ConsumePrefix(&path, "unix:")) {
    absl::ConsumePrefix(&path, "//");
    auto* const local = address.As<sockaddr_un>();
    if (path.empty() || path.size() >= sizeof(local->sun_path)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the path must have from 1 to ", sizeof(local->sun_path) - 1, " bytes"));
    }
    local->sun_family = AF_UNIX;
    path.copy(local->sun_path, path.size());
    address.size_ = sizeof(sockaddr_un);
    return address;
  }

  const size_t colon = text.rfind(':');
  int port = -1;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(text.substr(colon + 1), &port) || port < 0 || port > kLastPort) {
    return absl::InvalidArgumentError(
        "must be HOST:PORT, such as 127.0.0.1:50051 or 0.0.0.0:50051, with a port from 0 to "
        "65535; or unix:PATH");
  }
  std::string host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &hints, &found); error != 0) {
    return absl::InvalidArgumentError(absl::StrCat("unknown host: ", gai_strerror(error)));
  }
  const addrinfo* chosen = found;
  while (chosen->ai_family != AF_INET && chosen->ai_next != nullptr) chosen = chosen->ai_next;
  std::memcpy(&address.storage_, chosen->ai_addr, chosen->ai_addrlen);
  address.size_ = chosen->ai_addrlen;
  freeaddrinfo(found);
  address.SetPort(port);
  return address;
}

absl::StatusOr<int> Address::Listen() {
  if (IsAbandonedSocketFile()) RemoveSocketFile();
  const int listener = socket(family(), SOCK_STREAM, 0);
  if (listener < 0) return CannotListen();
  const int on = 1;  // A restart need not wait for the last run's connections to time out.
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  if (bind(listener, As<sockaddr>(), size_) != 0 || listen(listener, SOMAXCONN) != 0) {
    absl::Status error = CannotListen();
    close(listener);
    return error;
  }
  getsockname(listener, As<sockaddr>(), &size_);
  return listener;
}

bool Address::IsAbandonedSocketFile() const {
  struct stat file{};
  if (family() != AF_UNIX || stat(As<sockaddr_un>()->sun_path, &file) != 0 ||
      !S_ISSOCK(file.st_mode)) {
    return false;
  }
  const int probe = socket(AF_UNIX, SOCK_STREAM, 0);
  if (probe < 0) return false;
  fcntl(probe, F_SETFL, O_NONBLOCK);
  const bool refused = connect(probe, As<sockaddr>(), size_) != 0 && errno == ECONNREFUSED;
  close(probe);
  return refused;
}

void Address::RemoveSocketFile() const {
  if (family() == AF_UNIX) unlink(As<sockaddr_un>()->sun_path);
}

void Address::SetPort(int port) {
  if (family() == AF_INET) As<sockaddr_in>()->sin_port = htons(port);
  if (family() == AF_INET6) As<sockaddr_in6>()->sin6_port = htons(port);
}

bool Address::IsLocal() const {
  if (family() == AF_INET) {
    return ntohl(As<sockaddr_in>()->sin_addr.s_addr) >> 24 == kLoopbackNetwork;
  }
  return family() == AF_UNIX || IN6_IS_ADDR_LOOPBACK(&As<sockaddr_in6>()->sin6_addr);
}

std::string Address::ToString() const {
  if (family() == AF_UNIX) return absl::StrCat("unix:", As<sockaddr_un>()->sun_path);
  char host[NI_MAXHOST] = "";
  char port[NI_MAXSERV] = "";
  getnameinfo(As<sockaddr>(), size_, host, sizeof(host), port, sizeof(port),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return family() == AF_INET6 ? absl::StrCat("[", host, "]:", port) : absl::StrCat(host, ":", port);
}

}  // namespace deadeye::server
