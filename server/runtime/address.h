#pragma once

#include <sys/socket.h>

#include <string>

#include "absl/status/statusor.h"

namespace deadeye::server {

// Sets up an accepted socket for small, prompt messages.
void TuneConnection(int socket);

// One place to listen. Errors do not repeat the address, so that the caller can name its flag.
class Address {
 public:
  // HOST:PORT, [IPV6]:PORT or unix:PATH. A host name stands for one address, IPv4 if it has one.
  static absl::StatusOr<Address> Resolve(const std::string& text);

  // A listening socket, which the caller must close. Port 0 becomes the port that was bound. A
  // socket file is replaced only if no server answers on it.
  absl::StatusOr<int> Listen();

  void RemoveSocketFile() const;

  // Whether only this machine can connect.
  bool IsLocal() const;
  int family() const { return storage_.ss_family; }

  // In numbers, in a form that Resolve and gRPC accept.
  std::string ToString() const;

 private:
  template <typename T>
  T* As() {
    return reinterpret_cast<T*>(&storage_);
  }
  template <typename T>
  const T* As() const {
    return reinterpret_cast<const T*>(&storage_);
  }

  void SetPort(int port);
  bool IsAbandonedSocketFile() const;

  sockaddr_storage storage_{};
  socklen_t size_ = 0;
};

}  // namespace deadeye::server
