#pragma once

#include <chrono>
#include <exception>
#include <thread>
#include <utility>  // Boost 1.74's coroutines forget it.

#include "boost/asio/executor_work_guard.hpp"
#include "boost/asio/io_context.hpp"
#include "server/runtime/log.h"
#include "server/runtime/time_slices.h"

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
    AskForShortSlices();
    const auto keep_running = boost::asio::make_work_guard(io_);
    while (!io_.stopped()) {
      try {
        Serve();
      } catch (const std::exception& error) {  // For want of memory, most likely.
        Log(Severity::kError, error.what());
      }
    }
  }

  void Serve() {
    using Clock = std::chrono::steady_clock;
    while (io_.run_one() > 0) {
      // Under a flood it never sleeps, so it offers its core as a worker does.
      for (Clock::time_point start = Clock::now(); io_.poll_one() > 0;) {
        if (Clock::now() - start < kWorkSlice) continue;
        std::this_thread::yield();
        start = Clock::now();
      }
    }
  }

  boost::asio::io_context io_{1};
  std::thread thread_{&EventLoop::Run, this};
};

}  // namespace deadeye::server
