// Load from one thread, with requests serialised ahead of time, so that the client costs little.
// Any failed call throws.
#pragma once

#include <string>
#include <vector>

namespace deadeye::load {

struct Server {
  std::string address;
  int pid = 0;
};

struct Measurement {
  std::vector<double> latencies;  // Seconds, sorted.
  double seconds = 0;
  double server_cpu_seconds = 0;

  double Percentile(double percent) const {
    return latencies[static_cast<size_t>(percent / 100 *
                                         static_cast<double>(latencies.size() - 1))];
  }
  double CpuPerCall() const { return server_cpu_seconds / static_cast<double>(latencies.size()); }
};

// Keeps `in_flight` unary calls going, taking the requests in turn. `rpc` may be a whole path.
Measurement CallFor(double seconds, const Server& server, const std::string& rpc,
                    const std::vector<std::string>& requests, int in_flight);

struct Fleet {
  int games = 1;  // Each with its own connection and stream, ticking at its own phase.
  double hertz = 60;
  std::string greeting;  // The first message of each stream, which is not timed.
  std::vector<std::string> ticks;
};

// A tick's latency counts from when it was due, so that falling behind cannot hide.
Measurement TickFor(double seconds, const Server& server, const Fleet& fleet);

}  // namespace deadeye::load
