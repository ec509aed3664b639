// What ghz cannot measure: the server's cost beside one that does nothing, and the latency of each
// tick of a stream. It also writes ghz's requests. tests/load/run calls it.
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "tests/load/generic_server.h"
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

// What gRPC's library would cost in place of the transport. Deadeye's emptiest call is of health.
void PrintLibrary(double seconds, const Server& ours, const Server& generic) {
  const auto cpu = [](const Server& server, const std::string& path) {
    return CallFor(kTurn, server, path, {""}, kBusy).CpuPerCall();
  };
  std::vector<double> on_generic, their_health, our_health;
  for (int turn = 0; turn * kTurn < seconds; ++turn) {
    on_generic.push_back(cpu(generic, "GetServerInfo"));
    their_health.push_back(cpu(generic, "/grpc.health.v1.Health/Check"));
    our_health.push_back(cpu(ours, "/grpc.health.v1.Health/Check"));
  }
  PrintRatio("empty call on the generic API", on_generic, "our health check", our_health);
  PrintRatio("gRPC's own health check", their_health, "ours", our_health);
}

// The same ticks go to a server that does nothing, which shows how much of the tail is the
// machine's.
void PrintTicks(const char* name, double seconds, const Server& ours, const Server& idle,
                const Fleet& fleet) {
  std::printf("%-10s %6d %5.0f", name, fleet.games, fleet.hertz);
  for (const Server* server : {&ours, &idle}) {
    const Measurement run = TickFor(seconds, *server, fleet);
    std::printf(" | %12.0f %7.2f %7.2f %4.0f%%", 1e6 * run.CpuPerCall(), 1e3 * run.Percentile(50),
                1e3 * run.Percentile(99), 100 * run.server_cpu_seconds / run.seconds);
  }
  std::puts("");
}

// As deadeye-arena records them.
std::vector<std::string> ReadTicks(const std::string& path) {
  std::vector<std::string> ticks;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    v1::StreamBatchesRequest tick;
    if (!google::protobuf::util::JsonStringToMessage(line, &tick).ok())
      throw std::runtime_error("no tick: " + path);
    ticks.push_back(tick.SerializeAsString());
  }
  if (ticks.empty()) throw std::runtime_error("no ticks: " + path);
  return ticks;
}

void PrintGames(double seconds, const Server& ours, const Server& idle,
                const std::string& arena_ticks) {
  std::printf("%-23s | %-34s | %s\n", "", "Deadeye", "a server that does nothing");
  constexpr char kColumns[] = " CPU us/tick  p50 ms  p99 ms  busy";
  std::printf("%-10s %6s %5s | %s | %s\n", "game", "games", "Hz", kColumns, kColumns);
  v1::StreamBatchesRequest greeting;
  *greeting.mutable_world() = Terrain();
  PrintTicks("strategy", seconds, ours, idle,
             {1, 30, greeting.SerializeAsString(), Serialized(8, StrategyTick)});
  for (const int games : {1, 8}) {
    PrintTicks("arena", seconds, ours, idle,
               {.games = games, .hertz = 30, .ticks = ReadTicks(arena_ticks)});
  }
  for (const int games : {25, 100, 200}) {
    PrintTicks("shooter", seconds, ours, idle,
               {.games = games, .ticks = Serialized(64, ShooterTick)});
  }
}

void Run(const std::vector<std::string>& args) {
  const auto server = [&](size_t at) { return Server{args.at(at), std::stoi(args.at(at + 1))}; };
  if (args.at(0) == "requests") return PrintRequests(args.at(1));
  if (args[0] == "idle") ServeIdly(kBigVolley, 200);
  if (args[0] == "generic") ServeOnGenericApi();
  if (args[0] == "library") return PrintLibrary(std::stod(args.at(1)), server(2), server(4));
  if (args[0] == "overhead") return PrintOverhead(std::stod(args.at(1)), server(2), server(4));
  if (args[0] == "games")
    return PrintGames(std::stod(args.at(1)), server(2), server(4), args.at(6));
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
