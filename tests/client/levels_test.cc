#include <atomic>
#include <chrono>
#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include "deadeye/client/cpp/client.h"
#include "gtest/gtest.h"
#include "tests/client/processes.h"

namespace deadeye {
namespace {

using std::chrono::milliseconds;
using testing::Server;

constexpr milliseconds kPatient{60'000};
constexpr int kSide = 400;  // Its heights take two messages.

v1::PutLevelRequest Ground() {
  v1::PutLevelRequest request;
  v1::Obstacle& ground = *request.mutable_world()->add_obstacles();
  ground.set_name("ground");
  ground.mutable_height_field()->set_cell_size(1);
  ground.mutable_height_field()->set_columns(kSide);
  ground.mutable_height_field()->mutable_heights()->Resize(kSide * kSide, -1);
  request.mutable_world()->add_obstacles()->mutable_sphere()->mutable_center()->set_x(-9);
  return request;
}

// Sets the height of the first cell.
std::string Dig(const Client& client, const std::string& id, double height) {
  v1::PutLevelRequest request;
  request.mutable_world()->set_level_id(id);
  v1::HeightPatch& patch = *request.add_height_patches();
  patch.set_obstacle_name("ground");
  patch.set_columns(2);
  patch.mutable_heights()->Resize(4, height);
  return client.PutLevel(request).value().level_id();
}

v1::ComputeTrajectoryRequest Drop(const std::string& id) {
  v1::ComputeTrajectoryRequest request;
  if (!id.empty()) request.mutable_world()->set_level_id(id);
  request.mutable_launch_position()->set_x(0.5);
  request.mutable_launch_position()->set_z(0.5);
  return request;
}

void ExpectGround(const absl::StatusOr<v1::ComputeTrajectoryResponse>& response, double height) {
  ASSERT_TRUE(response.ok()) << response.status();
  EXPECT_NEAR(response->ending().position().y(), height, 1e-9);
}

// In each way that a call can name a level.
class Caller {
 public:
  static constexpr int kWays = 5;

  Caller(const Client& client, const std::string& id)
      : client_(client), id_(id), stream_(client.OpenStream()) {
    stream_.SetWorld(Drop(id).world());
  }

  absl::StatusOr<v1::ComputeTrajectoryResponse> Ask(int way) {
    if (way == 0) return client_.Call(Drop(id_));
    if (way == 1) return client_.Start(Drop(id_)).Wait();
    v1::StreamBatchesRequest tick;
    *tick.add_queries()->mutable_trajectory() = Drop(way == 2 ? "" : id_);
    if (way == 4) {
      v1::ComputeBatchRequest batch;
      *batch.mutable_queries() = tick.queries();
      return First(client_.Call(batch));
    }
    EXPECT_TRUE(stream_.Send(tick).ok());
    return First(stream_.Wait().value().response);
  }

 private:
  template <typename Response>
  static absl::StatusOr<v1::ComputeTrajectoryResponse> First(
      const absl::StatusOr<Response>& response) {
    if (!response.ok()) return response.status();
    if (response->answers(0).has_error())
      return absl::UnknownError(response->answers(0).error().message());
    return response->answers(0).trajectory();
  }

  const Client& client_;
  std::string id_;
  TickStream stream_;
};

void Restart(Server& server, const Client& client) {
  server.Stop(SIGKILL);
  server.Start();
  while (!client.CheckHealth().ok()) std::this_thread::sleep_for(milliseconds(5));
}

TEST(Levels, AreMadeAgainWithTheirCratersAfterARestart) {
  Server server;
  const Client client = *Client::Create({.address = server.address(), .timeout = kPatient});
  std::string id = client.PutLevel(Ground()).value().level_id();
  for (const double height : {-2, -3, -2, -4}) {
    const std::string before = std::exchange(id, Dig(client, id, height));
    client.ForgetLevel(before);
  }
  Caller caller(client, id);
  for (int way = 0; way < Caller::kWays; ++way) {
    Restart(server, client);
    ExpectGround(caller.Ask(way), -4);
  }
  Restart(server, client);
  const std::string deeper = Dig(client, id, -5);
  ExpectGround(client.Call(Drop(deeper)), -5);

  client.ForgetLevel(deeper);
  Restart(server, client);
  EXPECT_TRUE(absl::IsNotFound(client.Call(Drop(deeper)).status()));
  EXPECT_TRUE(absl::IsNotFound(Caller(client, "unknown").Ask(2).status()));
}

TEST(Levels, AReplicaThatIsKilledAndRestartedUnderLoadLosesNoCall) {
  const Server steady({"--listen=127.0.0.1:0"});
  Server killed({"--listen=127.0.0.2:0"});  // No other test takes its port there.
  const Client client = *Client::Create(
      {.address = "ipv4:" + steady.address() + "," + killed.address(), .timeout = kPatient});
  const std::string id = Dig(client, client.PutLevel(Ground()).value().level_id(), -2);
  std::atomic<bool> done = false;
  std::vector<std::thread> load;
  load.reserve(Caller::kWays);
  for (int way = 0; way < Caller::kWays; ++way) {
    load.emplace_back([&, way] {
      for (Caller caller(client, id); !done && !HasFailure();) {
        ExpectGround(caller.Ask(way), -2);
        std::this_thread::sleep_for(milliseconds(1));
      }
    });
  }
  // It can ask only that replica, and cannot put the level.
  const Client observer = *Client::Create({.address = killed.address(), .timeout = kPatient});
  for (int round = 0; round < 3; ++round) {
    if (round > 0) Restart(killed, observer);
    const auto deadline = std::chrono::steady_clock::now() + kPatient;
    while (!observer.Call(Drop(id)).ok() && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(milliseconds(5));
    }
    ExpectGround(observer.Call(Drop(id)), -2);
  }
  done = true;
  for (std::thread& thread : load) thread.join();
}

}  // namespace
}  // namespace deadeye
