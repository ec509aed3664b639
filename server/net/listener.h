#pragma once

#include <chrono>
#include <functional>
#include <utility>

#include "boost/asio/basic_socket_acceptor.hpp"
#include "boost/asio/generic/stream_protocol.hpp"
#include "boost/asio/post.hpp"
#include "boost/asio/steady_timer.hpp"
#include "server/net/event_loop.h"
#include "server/runtime/address.h"

namespace deadeye::server {

// Accepts connections on a loop's thread.
class Listener {
 public:
  using Protocol = boost::asio::generic::stream_protocol;

  // Takes over `socket`, which listens at `address`.
  Listener(EventLoop& loop, const Address& address, int socket,
           std::function<void(Protocol::socket)> serve)
      : acceptor_(loop.io(), Protocol(address.family(), 0), socket),
        pause_(loop.io()),
        serve_(std::move(serve)) {
    boost::asio::post(loop.io(), [this] { Accept(); });
  }

  // On the loop's thread.
  void Close() { acceptor_.close(); }

 private:
  void Accept() {
    acceptor_.async_accept([this](boost::system::error_code error, Protocol::socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {  // Out of descriptors, most likely: trying again at once would spin.
        pause_.expires_after(std::chrono::milliseconds(50));
        pause_.async_wait([this](boost::system::error_code /*cancelled*/) { Accept(); });
        return;
      }
      TuneConnection(socket.native_handle());
      serve_(std::move(socket));
      Accept();
    });
  }

  boost::asio::basic_socket_acceptor<Protocol> acceptor_;
  boost::asio::steady_timer pause_;
  const std::function<void(Protocol::socket)> serve_;
};

}  // namespace deadeye::server
