#pragma once

#include <utility>  // Boost 1.74's coroutines forget it.

#include "boost/asio/generic/stream_protocol.hpp"
#include "boost/asio/ssl/context.hpp"
#include "server/http/roster.h"
#include "server/runtime/runtime.h"

namespace deadeye::server {

// Answers the requests of one HTTP/1.1 client in turn, on the thread that runs the socket's
// executor. `tls` is null for plain text.
void ServeConnection(boost::asio::generic::stream_protocol::socket socket,
                     boost::asio::ssl::context* tls, Runtime& runtime, Roster& roster);

}  // namespace deadeye::server
