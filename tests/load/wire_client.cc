#include "tests/load/wire_client.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>

#include "deadeye/v1/batch.pb.h"
#include "tests/core/support/dice.h"

namespace deadeye::load {
namespace {

constexpr char kService[] = "/deadeye.v1.AimService/";

double Seconds(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

double CpuSeconds(const Server& server) {
  clockid_t clock{};
  if (clock_getcpuclockid(server.pid, &clock) != 0) throw std::runtime_error("the server is gone");
  return Seconds(clock);
}

auto Deadline(double seconds) {
  return std::chrono::system_clock::now() + std::chrono::seconds(60 + static_cast<int>(seconds));
}

grpc::GenericStub Connect(const Server& server) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // A connection of its own.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  return grpc::GenericStub(
      grpc::CreateCustomChannel(server.address, grpc::InsecureChannelCredentials(), arguments));
}

std::vector<grpc::ByteBuffer> Buffers(const std::vector<std::string>& messages) {
  std::vector<grpc::ByteBuffer> buffers;
  for (const std::string& message : messages) {
    const grpc::Slice slice(message);
    buffers.emplace_back(&slice, 1);
  }
  return buffers;
}

// A stream reports errors inside its replies.
void ExpectAnswers(const grpc::ByteBuffer& reply) {
  grpc::Slice bytes;
  v1::StreamBatchesResponse response;
  if (!reply.DumpToSingleSlice(&bytes).ok() ||
      !response.ParseFromArray(bytes.begin(), static_cast<int>(bytes.size())) ||
      response.has_error() || std::ranges::any_of(response.answers(), &v1::Answer::has_error)) {
    throw std::runtime_error("a tick failed: " + response.DebugString().substr(0, 300));
  }
}

// Starts the clocks, and stops them.
class Stopwatch {
 public:
  explicit Stopwatch(const Server& server) : server_(server) {}

  Measurement Stop(std::vector<double> latencies) const {
    if (latencies.empty()) throw std::runtime_error("no call was answered");
    Measurement result{std::move(latencies), Seconds() - start, CpuSeconds(server_) - cpu_};
    std::ranges::sort(result.latencies);
    return result;
  }

  const double start = Seconds();

 private:
  const Server& server_;
  double cpu_ = CpuSeconds(server_);
};

// One game server's stream. It has one tick out at a time, as a game that waits for its answers
// does.
struct Game {
  explicit Game(const Server& server) : stub(Connect(server)) {}

  void Send(const grpc::ByteBuffer& message) {
    waits = 2;
    stream->Write(message, this);
    stream->Read(&reply, this);
  }

  grpc::GenericStub stub;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream;
  grpc::ByteBuffer reply;
  int waits = 1;
  std::deque<double> due;  // The first is out.
};

// The game that an event finishes a tick for, if one comes by `until`. gRPC's timers count whole
// milliseconds, so this polls.
Game* NextAnswered(grpc::CompletionQueue& queue, double until) {
  do {
    void* tag = nullptr;
    bool ok = false;
    if (queue.AsyncNext(&tag, &ok, gpr_time_0(GPR_CLOCK_MONOTONIC)) !=
        grpc::CompletionQueue::GOT_EVENT) {
      continue;
    }
    if (!ok) throw std::runtime_error("a stream broke");
    if (auto* game = static_cast<Game*>(tag); --game->waits == 0) return game;
  } while (Seconds() < until);
  return nullptr;
}

}  // namespace

Measurement CallFor(double seconds, const Server& server, const std::string& rpc,
                    const std::vector<std::string>& requests, int in_flight) {
  struct Call {
    std::optional<grpc::ClientContext> context;
    grpc::ByteBuffer reply;
    grpc::Status status;
    double start = 0;
  };
  const std::vector<grpc::ByteBuffer> buffers = Buffers(requests);
  const std::string method = rpc.starts_with('/') ? rpc : kService + rpc;
  grpc::GenericStub stub = Connect(server);
  grpc::CompletionQueue queue;
  std::vector<Call> calls(in_flight);
  size_t sent = 0;
  const auto start = [&](Call& call) {
    call.context.emplace().set_deadline(Deadline(0));
    call.start = Seconds();
    const auto reader =
        stub.PrepareUnaryCall(&*call.context, method, buffers[sent++ % buffers.size()], &queue);
    reader->StartCall();
    reader->Finish(&call.reply, &call.status, &call);
  };
  const auto next = [&]() -> Call& {
    void* tag = nullptr;
    bool ok = false;
    queue.Next(&tag, &ok);
    Call& call = *static_cast<Call*>(tag);
    if (!call.status.ok()) throw std::runtime_error(rpc + ": " + call.status.error_message());
    return call;
  };
  for (int i = 0; i < 50; ++i) {  // Opens the connection and its windows.
    start(calls[0]);
    next();
  }

  const Stopwatch watch(server);
  std::vector<double> latencies;
  std::ranges::for_each(calls, start);
  while (in_flight > 0) {
    Call& call = next();
    latencies.push_back(Seconds() - call.start);
    if (Seconds() < watch.start + seconds) {
      start(call);
    } else {
      --in_flight;
    }
  }
  return watch.Stop(std::move(latencies));
}

Measurement TickFor(double seconds, const Server& server, const Fleet& fleet) {
  constexpr double kForever = 1e300;
  const std::vector<grpc::ByteBuffer> ticks = Buffers(fleet.ticks);
  grpc::CompletionQueue queue;
  std::deque<Game> games;
  std::vector<double> phases;
  Dice dice(1);
  for (int i = 0; i < fleet.games; ++i) {
    Game& game = games.emplace_back(server);
    game.context.set_deadline(Deadline(seconds));
    game.stream =
        game.stub.PrepareCall(&game.context, std::string(kService) + "StreamBatches", &queue);
    game.stream->StartCall(&game);
    NextAnswered(queue, kForever);
    for (const grpc::ByteBuffer& message :
         {Buffers({fleet.greeting})[0], ticks[i % ticks.size()]}) {
      game.Send(message);
      ExpectAnswers(NextAnswered(queue, kForever)->reply);
    }
    phases.push_back(dice.Between(0, 1));
  }
  std::ranges::sort(phases);

  const Stopwatch watch(server);
  std::vector<double> latencies;
  const auto total = static_cast<size_t>(std::max(1.0, seconds * fleet.hertz)) * games.size();
  size_t sent = 0;
  for (size_t count = 0; latencies.size() < total;) {
    const size_t round = count / games.size();
    const double due =
        count < total ? watch.start + (static_cast<double>(round) + phases[count % games.size()]) /
                                          fleet.hertz
                      : kForever;
    Game* game = NextAnswered(queue, due);
    if (game) {
      latencies.push_back(Seconds() - game->due.front());
      game->due.pop_front();
      // Parsing every reply would make the client the bottleneck; the metrics count failures too.
      if (latencies.size() % 64 == 0) ExpectAnswers(game->reply);
    } else {
      game = &games[count++ % games.size()];
      game->due.push_back(due);
    }
    if (game->waits == 0 && !game->due.empty()) game->Send(ticks[sent++ % ticks.size()]);
  }
  Measurement result = watch.Stop(std::move(latencies));
  for (Game& game : games) {
    grpc::Status status;
    game.waits = 2;
    game.stream->WritesDone(&game);
    game.stream->Finish(&status, &game);
    NextAnswered(queue, kForever);
    if (!status.ok()) throw std::runtime_error("StreamBatches: " + status.error_message());
  }
  return result;
}

}  // namespace deadeye::load
