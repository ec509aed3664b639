#include "server/http/http_transport.h"

#include <optional>
#include <utility>

#include "server/http/connection.h"
#include "server/http/openapi.h"
#include "server/net/listener.h"

namespace deadeye::server {
namespace {

std::optional<boost::asio::ssl::context> ForAsio(SSL_CTX* tls) {
  if (tls == nullptr) return std::nullopt;
  SSL_CTX_up_ref(tls);  // Asio takes over one reference.
  return boost::asio::ssl::context(tls);
}

// One thread moves every connection's bytes and workers read and print all JSON.
class HttpTransport final : public Transport {
 public:
  HttpTransport(Runtime& runtime, const Address& address, int socket)
      : address_(address),
        roster_(runtime),
        tls_(ForAsio(runtime.security.tls())),
        listener_(loop_, address, socket, [this, &runtime](Listener::Protocol::socket accepted) {
          ServeConnection(std::move(accepted), tls_ ? &*tls_ : nullptr, runtime, roster_);
        }) {}

  ~HttpTransport() override {
    loop_.Stop();
    address_.RemoveSocketFile();
  }

  const Address& address() const override { return address_; }

 private:
  const Address address_;
  Roster roster_;
  std::optional<boost::asio::ssl::context> tls_;
  EventLoop loop_;  // It owns the connections, which use the members above.
  Listener listener_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Transport>> StartHttp(Runtime& runtime, const Address& address) {
  Address bound = address;
  const absl::StatusOr<int> listener = bound.Listen();
  if (!listener.ok()) return listener.status();
  OpenApiJson();  // It takes milliseconds, which no tick should wait for.
  return std::make_unique<HttpTransport>(runtime, bound, *listener);
}

}  // namespace deadeye::server
