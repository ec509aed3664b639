#include "server/http/http_transport.h"

#include <chrono>
#include <optional>
#include <thread>
#include <utility>

#include "boost/asio/basic_socket_acceptor.hpp"
#include "boost/asio/io_context.hpp"
#include "boost/asio/steady_timer.hpp"
#include "server/http/connection.h"
#include "server/http/openapi.h"
#include "server/runtime/cores.h"

namespace deadeye::server {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Protocol = asio::generic::stream_protocol;

// One thread moves every connection's bytes and workers read and print all JSON.
class HttpTransport final : public Transport {
 public:
  HttpTransport(Runtime& runtime, const Address& address, int listener)
      : runtime_(runtime),
        address_(address),
        roster_(runtime),
        acceptor_(io_, Protocol(address.family(), 0), listener) {
    if (const std::optional<Tls>& tls = runtime.security.tls()) {
      SSL_CTX_up_ref(tls->context.get());  // Asio takes over one reference.
      tls_.emplace(tls->context.get());
    }
    OpenApiJson();  // It takes milliseconds, which no tick should wait for.
    Accept();
    thread_ = std::thread([this] {
      AskForPromptTurns();
      io_.run();
    });
  }

  ~HttpTransport() override {
    io_.stop();
    thread_.join();
    address_.RemoveSocketFile();
  }

  const Address& address() const override { return address_; }

 private:
  void Accept() {
    acceptor_.async_accept([this](error_code error, Protocol::socket socket) {
      if (error) {  // Out of descriptors, most likely: trying again at once would spin.
        pause_.expires_after(std::chrono::milliseconds(50));
        pause_.async_wait([this](error_code /*cancelled*/) { Accept(); });
        return;
      }
      TuneConnection(socket.native_handle());
      ServeConnection(std::move(socket), tls_ ? &*tls_ : nullptr, runtime_, roster_);
      Accept();
    });
  }

  Runtime& runtime_;
  const Address address_;
  Roster roster_;
  std::optional<asio::ssl::context> tls_;
  asio::io_context io_{1};  // It owns the connections, which use the members above.
  asio::basic_socket_acceptor<Protocol> acceptor_;
  asio::steady_timer pause_{io_};
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Transport>> StartHttp(Runtime& runtime, const Address& address) {
  Address bound = address;
  const absl::StatusOr<int> listener = bound.Listen();
  if (!listener.ok()) return listener.status();
  return std::make_unique<HttpTransport>(runtime, bound, *listener);
}

}  // namespace deadeye::server
