// SHA-256. The programs link OpenSSL's. The C library links Mbed TLS's, which is two portable
// files.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

namespace deadeye::api {

using Digest = std::array<char, 32>;

class Sha256 {
 public:
  Sha256();
  ~Sha256();

  void AddBytes(const void* bytes, size_t size);
  Digest Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace deadeye::api
