#include "server/grpc/byte_stream.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <cerrno>
#include <new>

#include "absl/strings/str_cat.h"
#include "server/runtime/log.h"

namespace deadeye::server {
namespace {

// Where a TLS connection is marked as one of gRPC.
int MarkIndex() {
  static const int index = SSL_get_ex_new_index(0, nullptr, nullptr, nullptr, nullptr);
  return index;
}

int ChooseProtocol(SSL* tls, const unsigned char** chosen, unsigned char* chosen_size,
                   const unsigned char* offered, unsigned offered_size, void* /*argument*/) {
  static constexpr unsigned char kHttp2[] = {2, 'h', '2'};
  const bool agreed =
      SSL_get_ex_data(tls, MarkIndex()) != nullptr &&
      SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_size, kHttp2,
                            sizeof(kHttp2), offered, offered_size) == OPENSSL_NPN_NEGOTIATED;
  return agreed ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

std::optional<size_t> Moved(ssize_t result) {
  if (result > 0) return result;
  return result < 0 && (errno == EAGAIN || errno == EINTR) ? std::optional<size_t>(0)
                                                           : std::nullopt;
}

}  // namespace

void ByteStream::OfferHttp2(SSL_CTX* tls) {
  SSL_CTX_set_alpn_select_cb(tls, ChooseProtocol, nullptr);
}

ByteStream::ByteStream(int socket, SSL_CTX* tls)
    : socket_(socket), tls_(tls != nullptr ? SSL_new(tls) : nullptr, SSL_free) {
  if (tls == nullptr) return;
  if (!tls_ || SSL_set_fd(tls_.get(), socket) != 1) throw std::bad_alloc();
  SSL_set_ex_data(tls_.get(), MarkIndex(), this);
  SSL_set_mode(tls_.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                               SSL_MODE_RELEASE_BUFFERS);
  SSL_set_options(tls_.get(), SSL_OP_NO_RENEGOTIATION);  // HTTP/2 forbids it.
  SSL_set_accept_state(tls_.get());
}

std::optional<size_t> ByteStream::Read(std::span<char> space) {
  if (!tls_) return Moved(recv(socket_, space.data(), space.size(), 0));
  size_t moved = 0;
  for (size_t count = 0; moved < space.size(); moved += count) {
    const int result = SSL_read_ex(tls_.get(), &space[moved], space.size() - moved, &count);
    read_waits_to_write_ = SSL_get_error(tls_.get(), result) == SSL_ERROR_WANT_WRITE;
    if (result == 1) continue;
    if (TlsOnlyWaits(result)) break;
    return std::nullopt;
  }
  return moved;
}

std::optional<size_t> ByteStream::Write(std::string_view bytes) {
  if (!tls_) return Moved(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
  size_t moved = 0;
  for (size_t count = 0; moved < bytes.size(); moved += count) {
    const int result = SSL_write_ex(tls_.get(), &bytes[moved], bytes.size() - moved, &count);
    if (result == 1) continue;
    if (TlsOnlyWaits(result)) break;
    return std::nullopt;
  }
  return moved;
}

bool ByteStream::is_established() const { return !tls_ || SSL_is_init_finished(tls_.get()) != 0; }

bool ByteStream::TlsOnlyWaits(int result) const {
  const int error = SSL_get_error(tls_.get(), result);
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return true;
  const char* const reason = ERR_reason_error_string(ERR_peek_error());
  if (SSL_in_init(tls_.get()) != 0 && reason != nullptr) {
    Log(Severity::kDebug, absl::StrCat("a TLS handshake failed: ", reason));
  }
  ERR_clear_error();  // The queue is the thread's, and would fail its next connection.
  return false;
}

}  // namespace deadeye::server
