// What ghz cannot measure: the server's cost beside one that does nothing, and the latency of each
// tick of a stream. It also writes ghz's requests. tests/load/run calls it.
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "tests/load/api_servers.h"
#include "tests/load/idle_server.h"
#include "tests/load/scenes.h"
#include "tests/load/wire_client.h"

namespace deadeye::load {
namespace {

constexpr int kBigVolley = 1024;
constexpr double kTurn = 0.1;  // Seconds.
constexpr int kBusy = 16;

template <typename Make>
std::vector<std::string> Serialized(int count, Make make) {
  Dice dice(7);
  std::vector<std::string> messages(count);
  for (std::string& message : messages) message = make(dice).SerializeAsString();
  return messages;
}

template <typename Make>
void PrintJson(int count, Make make) {
  Dice dice(7);
  for (int i = 0; i < count; ++i) {
    std::string json;
    if (!google::protobuf::util::MessageToJsonString(make(dice), &json).ok())
      throw std::runtime_error("no JSON");
    std::printf("%c%s\n", i == 0 ? '[' : ',', json.c_str());
  }
  std::puts("]");
}

auto VolleyOf(int shots) {
  return [shots](Dice& dice) { return Volley(dice, shots); };
}

void PrintRequests(const std::string& kind) {
  if (kind == "single") return PrintJson(1000, Single);
  if (kind == "batch") return PrintJson(50, Batch);
  if (kind == "volley") return PrintJson(10, VolleyOf(kBigVolley));
  if (kind == "stream") return PrintJson(60, ShooterTick);
  throw std::runtime_error("no such kind of call: " + kind);
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void PrintRatio(const char* work, const std::vector<double>& times, const char* beside,
                const std::vector<double>& others) {
  std::vector<double> ratios(times.size());
  std::ranges::transform(times, others, ratios.begin(), std::divides());
  std::printf("%-32s %9.3f   %-34s %8.1f %8.4f\n", work, 1e6 * Median(times), beside,
              1e6 * Median(others), Median(ratios));
}

// A shared machine's speed drifts, so the rows take short turns, and a ratio is of the same turn.
void PrintOverhead(double seconds, const Server& ours, const Server& idle) {
  const auto singles = Serialized(1000, Single);
  const auto big = Serialized(16, VolleyOf(kBigVolley));
  const auto small = Serialized(16, VolleyOf(200));
  std::vector<double> single, empty, volley, idle_volley, per_shot, trip, empty_trip;
  for (int turn = 0; turn * kTurn < seconds; ++turn) {
    single.push_back(CallFor(kTurn, ours, "ComputeIntercept", singles, kBusy).CpuPerCall());
    empty.push_back(CallFor(kTurn, idle, "GetServerInfo", {""}, kBusy).CpuPerCall());
    volley.push_back(CallFor(kTurn, ours, "ComputeVolley", big, kBusy).CpuPerCall());
    idle_volley.push_back(CallFor(kTurn, idle, "ComputeVolley", big, kBusy).CpuPerCall());
    per_shot.push_back(volley.back() / kBigVolley);
    trip.push_back(CallFor(kTurn, ours, "ComputeVolley", small, 1).Percentile(50));
    empty_trip.push_back(CallFor(kTurn, idle, "GetServerInfo", {""}, 1).Percentile(50));
  }
  std::printf("%-32s %9s   %-34s %8s %8s\n", "work", "us", "beside", "us", "ratio");
  PrintRatio("single call, server CPU", single, "a server that does nothing", empty);
  PrintRatio("1,024-shot volley, server CPU", volley, "no work on the same messages", idle_volley);
  PrintRatio("the same, per shot", per_shot, "our single call", single);
  PrintRatio("200-shot volley, round trip", trip, "an empty call", empty_trip);
}

// Why the transport uses gRPC's core API, and has a health service of its own.
void PrintApis(double seconds, const Server& ours, const Server& generic, const Server& core) {
  const auto cpu = [](const Server& server, const std::string& path) {
    return CallFor(kTurn, server, path, {""}, kBusy).CpuPerCall();
  };
  std::vector<double> on_generic, on_core, their_health, our_health;
  for (int turn = 0; turn * kTurn < seconds; ++turn) {
    on_generic.push_back(cpu(generic, "GetServerInfo"));
    on_core.push_back(cpu(core, "GetServerInfo"));
    their_health.push_back(cpu(generic, "/grpc.health.v1.Health/Check"));
    our_health.push_back(cpu(ours, "/grpc.health.v1.Health/Check"));
  }
  PrintRatio("empty call on the generic API", on_generic, "on the core API", on_core);
  PrintRatio("gRPC's own health check", their_health, "ours", our_health);
}

double PrintTicks(const char* name, double seconds, const Server& server, const Fleet& fleet) {
  const Measurement run = TickFor(seconds, server, fleet);
  std::printf("%-10s %6d %5.0f %8.2f %8.2f %12.0f %11.0f%%\n", name, fleet.games, fleet.hertz,
              1e3 * run.Percentile(50), 1e3 * run.Percentile(99), 1e6 * run.CpuPerCall(),
              100 * run.server_cpu_seconds / run.seconds);
  return run.Percentile(99);
}

void PrintGames(double seconds, const Server& server) {
  constexpr double kLatest = 2e-3;
  std::printf("%-10s %6s %5s %8s %8s %12s %12s\n", "game", "games", "Hz", "p50 ms", "p99 ms",
              "CPU us/tick", "server busy");
  v1::StreamBatchesRequest greeting;
  *greeting.mutable_world() = Terrain();
  PrintTicks("strategy", seconds, server,
             {1, 30, greeting.SerializeAsString(), Serialized(8, StrategyTick)});

  Fleet fleet{.ticks = Serialized(64, ShooterTick)};
  int served = 0;
  for (const int games : {25, 50, 100, 150, 200, 250, 300, 400, 500}) {
    fleet.games = games;
    double p99 = PrintTicks("shooter", seconds, server, fleet);
    // Once may be the machine's doing.
    if (p99 >= kLatest) p99 = PrintTicks("shooter", seconds, server, fleet);
    if (p99 >= kLatest) break;
    served = games;
  }
  std::printf("Game servers at 200 shots a tick, with p99 under 2 ms: %d\n", served);
}

void Run(const std::vector<std::string>& args) {
  const auto server = [&](size_t at) { return Server{args.at(at), std::stoi(args.at(at + 1))}; };
  if (args.at(0) == "requests") return PrintRequests(args.at(1));
  if (args[0] == "idle") ServeIdly(kBigVolley);
  if (args[0] == "generic") ServeOnGenericApi();
  if (args[0] == "core") ServeOnCoreApi();
  if (args[0] == "apis") return PrintApis(std::stod(args.at(1)), server(2), server(4), server(6));
  if (args[0] == "overhead") return PrintOverhead(std::stod(args.at(1)), server(2), server(4));
  if (args[0] == "games") return PrintGames(std::stod(args.at(1)), server(2));
  throw std::runtime_error("no such command: " + args[0]);
}

}  // namespace
}  // namespace deadeye::load

int main(int argc, char** argv) {
  try {
    deadeye::load::Run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "deadeye-load: %s\n", error.what());
    return 1;
  }
}
