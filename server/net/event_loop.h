#pragma once

#include <thread>
#include <utility>  // Boost 1.74's coroutines forget it.

#include "boost/asio/executor_work_guard.hpp"
#include "boost/asio/io_context.hpp"
#include "server/runtime/turns.h"

namespace deadeye::server {

// A thread that moves the bytes of some connections. Stop it before destroying what they use.
class EventLoop {
 public:
  ~EventLoop() { Stop(); }

  boost::asio::io_context& io() { return io_; }

  void Stop() {
    io_.stop();
    if (thread_.joinable()) thread_.join();
  }

 private:
  boost::asio::io_context io_{1};
  std::thread thread_{[this] {
    AskForPromptTurns();
    const auto keep_running = boost::asio::make_work_guard(io_);
    io_.run();
  }};
};

}  // namespace deadeye::server
