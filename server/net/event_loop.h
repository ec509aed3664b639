#pragma once

#include <chrono>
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
  void Run() {
    using Clock = std::chrono::steady_clock;
    AskForPromptTurns();
    const auto keep_running = boost::asio::make_work_guard(io_);
    while (io_.run_one() > 0) {
      // Under a flood it never sleeps, so it offers its core as a worker does.
      for (Clock::time_point start = Clock::now(); io_.poll_one() > 0;) {
        if (Clock::now() - start < kWorkTurn) continue;
        std::this_thread::yield();
        start = Clock::now();
      }
    }
  }

  boost::asio::io_context io_{1};
  std::thread thread_{&EventLoop::Run, this};
};

}  // namespace deadeye::server
