#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

struct ssl_st;
struct ssl_ctx_st;

namespace deadeye::server {

// Reads and writes a socket without waiting, through TLS if there is any. Unlike Asio's streams, it
// keeps no buffer while it is idle.
class ByteStream {
 public:
  // Has handshakes agree on HTTP/2. Call it before `tls` is in use; its other users are unaffected.
  static void OfferHttp2(ssl_ctx_st* tls);

  // The caller keeps `socket`, which must not block. `tls` is null for plain text.
  ByteStream(int socket, ssl_ctx_st* tls);

  // Each returns how many bytes it moved, and fewer than all once the socket would wait. Nothing
  // means that the connection has ended. After a short write, the rest must be the next to go.
  std::optional<size_t> Read(std::span<char> space);
  std::optional<size_t> Write(std::string_view bytes);

  bool is_established() const;                                       // Until then, only read.
  bool read_waits_to_write() const { return read_waits_to_write_; }  // As a handshake may.

 private:
  bool TlsOnlyWaits(int result) const;

  const int socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  bool read_waits_to_write_ = false;
};

}  // namespace deadeye::server
