#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "server/api/service.h"

namespace deadeye::server {

// What GET /metrics reports. Safe to share between threads.
class Metrics {
 public:
  enum class Gauge {
    kOpenStreams,
    kWorkerCalls,
    kHttpConnections,
    kBufferedBytes,
    kStreamWorldBytes
  };

  Metrics();
  ~Metrics();

  void CountCall(api::Rpc rpc, absl::StatusCode code);
  void CountLatency(api::Rpc rpc, std::chrono::duration<double> latency);
  void CountShots(const api::Reply& reply);
  void Add(Gauge gauge, int change);
  void Set(Gauge gauge, int64_t value);

  // In Prometheus's text format.
  std::string Render() const;

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace deadeye::server
