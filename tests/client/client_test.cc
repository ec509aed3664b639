#include "deadeye/client/cpp/client.h"

#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <functional>
#include <set>
#include <thread>
#include <vector>

#include "gtest/gtest.h"
#include "tests/client/processes.h"

namespace deadeye {
namespace {

using absl::StatusCode;
using std::chrono::milliseconds;
using testing::Scratch;
using testing::Server;

constexpr milliseconds kPatient{60'000};  // For calls that should succeed, on a loaded machine.
constexpr double kSpeed = 20;

Client Connect(const std::string& address, ClientOptions options = {.timeout = kPatient}) {
  options.address = address;
  return *Client::Create(options);
}

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatient;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(milliseconds(5));
  }
  return true;
}

v1::ComputeRangeRequest RangeRequest(double speed = kSpeed) {
  v1::ComputeRangeRequest request;
  request.mutable_projectile()->set_speed(speed);
  return request;
}

v1::World WorldWithGravity(double gravity) {
  v1::World world;
  world.mutable_gravity()->set_y(-gravity);
  return world;
}

v1::StreamBatchesRequest Tick(uint64_t id, double speed = kSpeed) {
  v1::StreamBatchesRequest request;
  request.set_tick_id(id);
  *request.add_queries()->mutable_range() = RangeRequest(speed);
  return request;
}

absl::Status RoundTrip(TickStream& stream) {
  const absl::Status sent = stream.Send(Tick(0));
  return sent.ok() ? stream.Wait()->response.status() : sent;
}

// The level range is v^2 / g, so it tells which world a tick was answered in.
void ExpectAnswer(const std::optional<TickResult>& result, uint64_t id, double gravity) {
  ASSERT_TRUE(result);
  EXPECT_EQ(result->tick_id, id);
  ASSERT_TRUE(result->response.ok()) << result->response.status();
  EXPECT_NEAR(result->response->answers(0).range().range(), kSpeed * kSpeed / gravity, 1e-9);
}

TEST(Client, AnswersACall) {
  const Server server;
  const auto response = Connect(server.address()).Call(RangeRequest());
  ASSERT_TRUE(response.ok()) << response.status();
  EXPECT_NEAR(response->range(), kSpeed * kSpeed / 9.81, 1e-9);
}

TEST(Client, PassesOnTheServersError) {
  const Server server;
  const absl::Status status = Connect(server.address()).Call(RangeRequest(-1)).status();
  EXPECT_EQ(status.code(), StatusCode::kInvalidArgument);
  EXPECT_EQ(status.message().find("projectile.speed"), 0) << status;
}

TEST(Client, NamesABadOption) {
  const std::vector<std::pair<std::string, ClientOptions>> cases = {
      {"address", {.address = ""}},
      {"timeout", {.timeout = milliseconds(0)}},
      {"max_attempts", {.max_attempts = 6}},
      {"keepalive_interval", {.keepalive_interval = std::chrono::seconds(1)}},
      {"tls", {.tls = TlsOptions{.key_pem = "a key with no certificate"}}},
      {"token", {.token = "two\nlines"}}};
  for (const auto& [name, options] : cases) {
    EXPECT_EQ(Client::Create(options).status().message().find(name + ":"), 0) << name;
  }
}

TEST(Client, FailsFastWithNoServerAndRecoversWithOne) {
  Server server;
  server.Stop(SIGKILL);
  const Client client = Connect(server.address());
  EXPECT_EQ(client.Call(RangeRequest()).status().code(), StatusCode::kUnavailable);
  EXPECT_EQ(client.CheckHealth().code(), StatusCode::kUnavailable);
  server.Start();
  EXPECT_TRUE(Eventually([&] { return client.CheckHealth().ok(); }));
}

TEST(Client, HasADeadlineByDefault) {
  const Server server;
  const Client client = Connect(server.address(), {});
  ASSERT_TRUE(client.CheckHealth({.timeout = kPatient}).ok());
  server.Freeze();
  EXPECT_EQ(client.Call(RangeRequest()).status().code(), StatusCode::kDeadlineExceeded);
}

TEST(Client, ServesManyThreads) {
  const Server server;
  const Client client = Connect(server.address());
  std::atomic<int> right = 0;
  std::vector<std::jthread> threads;
  for (int speed = 1; speed <= 4; ++speed) {
    threads.emplace_back([&, speed] {
      for (int i = 0; i < 50; ++i) {
        const auto request = RangeRequest(speed);
        const auto response = i % 2 == 0 ? client.Call(request) : client.Start(request).Wait();
        right += response.ok() && std::abs(response->range() - speed * speed / 9.81) < 1e-9;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(right, 200);
}

TEST(PendingCall, DoesNotWaitAndOutlivesItsClient) {
  const Server server;
  server.Freeze();
  auto call = Connect(server.address()).Start(RangeRequest());
  EXPECT_FALSE(call.Poll());
  server.Thaw();
  std::optional<absl::StatusOr<v1::ComputeRangeResponse>> result;
  ASSERT_TRUE(Eventually([&] { return (result = call.Poll()).has_value(); }));
  ASSERT_TRUE(result->ok()) << result->status();
  EXPECT_NEAR((*result)->range(), kSpeed * kSpeed / 9.81, 1e-9);
  EXPECT_EQ(call.Wait().status().code(), StatusCode::kFailedPrecondition);
}

TEST(PendingCall, IsCancelledWhenDropped) {
  const Server server;
  server.Freeze();
  const auto start = std::chrono::steady_clock::now();
  {
    const Client client = Connect(server.address());
    const auto call = client.Start(RangeRequest());
    TickStream stream = client.OpenStream();
    ASSERT_TRUE(stream.Send(Tick(1)).ok());
  }
  EXPECT_LT(std::chrono::steady_clock::now() - start, kPatient / 4);
}

// Two servers, told apart by a limit that each reports.
class Replicas : public ::testing::Test {
 protected:
  bool BothAnswer(const Client& client) {
    std::set<int64_t> seen;
    return Eventually([&] {
      const auto info = client.Call(v1::GetServerInfoRequest());
      if (info.ok()) seen.insert(info->limits().at("max_obstacles"));
      return seen.size() == 2;
    });
  }

  // How many of two calls fail, when one of them is on a server that dies.
  int FailuresAfterACrash(int max_attempts) {
    const Client client = Connect(address_, {.timeout = kPatient, .max_attempts = max_attempts});
    EXPECT_TRUE(BothAnswer(client));
    first_.Freeze();
    auto one = client.Start(RangeRequest());
    auto other = client.Start(RangeRequest());
    PendingCall<v1::ComputeRangeResponse>* stuck = nullptr;
    EXPECT_TRUE(Eventually([&] {
      return (stuck = one.Poll() ? &other : other.Poll() ? &one : nullptr);
    }));
    first_.Stop(SIGKILL);
    return stuck && stuck->Wait().ok() ? 0 : 1;
  }

  Server first_{{"--listen=127.0.0.1:0", "--max_obstacles=1"}};
  Server second_{{"--listen=127.0.0.1:0", "--max_obstacles=2"}};
  std::string address_ = "ipv4:" + first_.address() + "," + second_.address();
};

TEST_F(Replicas, TakeTurns) {
  const Client client = Connect(address_);
  ASSERT_TRUE(BothAnswer(client));
  int64_t sum = 0;
  for (int i = 0; i < 10; ++i) {
    sum += client.Call(v1::GetServerInfoRequest()).value().limits().at("max_obstacles");
  }
  EXPECT_EQ(sum, 5 * 1 + 5 * 2);
}

TEST_F(Replicas, OneThatIsNotServingIsLeftOutWhileItStillAnswers) {
  // A call that never ends holds it open.
  Server draining({"--listen=127.0.0.1:0", "--max_obstacles=1", "--shutdown_grace=1h",
                   "--max_steps_per_call=1000000000000"});
  v1::ComputeVolleyRequest endless;
  endless.mutable_world()->set_engine(v1::ENGINE_BULLET);
  endless.mutable_world()->set_time_step(1e-4);
  endless.mutable_projectile()->set_speed(50);
  endless.mutable_projectile()->set_quadratic_drag(0.01);
  for (int i = 0; i < 3 * 30'000; ++i) endless.add_target_positions(i % 3 ? 1 : 40);
  const Client direct = Connect(draining.address(), {.timeout = kPatient, .watch_health = false});
  ASSERT_TRUE(direct.CheckHealth().ok());
  const auto call = direct.Start(endless);
  const Client client = Connect("ipv4:" + draining.address() + "," + second_.address());
  ASSERT_TRUE(BothAnswer(client));

  draining.Drain();
  int in_a_row = 0;
  EXPECT_TRUE(Eventually([&] {
    const auto info = client.Call(v1::GetServerInfoRequest());
    in_a_row = info.value().limits().at("max_obstacles") == 2 ? in_a_row + 1 : 0;
    return in_a_row == 10;
  }));
  EXPECT_TRUE(direct.Call(RangeRequest()).ok());
}

TEST_F(Replicas, ARetryHidesACrash) { EXPECT_EQ(FailuresAfterACrash(3), 0); }

TEST_F(Replicas, OneAttemptShowsACrash) { EXPECT_EQ(FailuresAfterACrash(1), 1); }

TEST_F(Replicas, AStreamMovesWithItsWorldAndUnansweredTicks) {
  const Client client = Connect(address_);
  ASSERT_TRUE(BothAnswer(client));
  std::vector<TickStream> streams;  // One on each server.
  for (int i = 0; i < 2; ++i) {
    streams.push_back(client.OpenStream());
    streams.back().SetWorld(WorldWithGravity(4));
    ASSERT_TRUE(RoundTrip(streams.back()).ok());
  }
  first_.Freeze();
  for (TickStream& stream : streams) {
    ASSERT_TRUE(stream.Send(Tick(1)).ok());
    stream.SetWorld(WorldWithGravity(5));
    ASSERT_TRUE(stream.Send(Tick(2)).ok());
  }
  first_.Stop(SIGKILL);
  for (TickStream& stream : streams) {
    ExpectAnswer(stream.Wait(), 1, 4);
    ExpectAnswer(stream.Wait(), 2, 5);
  }
}

TEST(TickStream, AnswersEachTickInOrderAndInItsOwnWorld) {
  const Server server;
  TickStream stream = Connect(server.address()).OpenStream();
  v1::StreamBatchesRequest with_world = Tick(2);
  *with_world.mutable_world() = WorldWithGravity(2);
  for (const auto& tick : {Tick(1), with_world, Tick(3)}) ASSERT_TRUE(stream.Send(tick).ok());
  ExpectAnswer(stream.Wait(), 1, 9.81);
  ExpectAnswer(stream.Wait(), 2, 2);
  ExpectAnswer(stream.Wait(), 3, 2);
  EXPECT_FALSE(stream.Wait());
}

TEST(TickStream, SendsItsWorldAgainAfterARestart) {
  Server server;
  TickStream stream = Connect(server.address()).OpenStream();
  stream.SetWorld(WorldWithGravity(2));
  ASSERT_TRUE(RoundTrip(stream).ok());
  for (const int signal : {SIGTERM, SIGKILL}) {
    server.Stop(signal);
    EXPECT_EQ(RoundTrip(stream).code(), StatusCode::kUnavailable);
    server.Start();
    ASSERT_TRUE(Eventually([&] { return RoundTrip(stream).ok(); }));
    ASSERT_TRUE(stream.Send(Tick(7)).ok());
    ExpectAnswer(stream.Wait(), 7, 2);
  }
}

TEST(TickStream, LosesNoTickWhenTheServerRetiresItsConnection) {
  const Server server({"--max_connection_age=100ms"});
  TickStream stream = Connect(server.address()).OpenStream();
  stream.SetWorld(WorldWithGravity(2));
  for (uint64_t id = 0; id < 60; ++id) {
    ASSERT_TRUE(stream.Send(Tick(id)).ok());
    ExpectAnswer(stream.Wait(), id, 2);
    std::this_thread::sleep_for(milliseconds(10));
  }
}

TEST(TickStream, NeverAnswersInTheWorldBeforeARefusedOne) {
  const Server server;
  TickStream stream = Connect(server.address()).OpenStream();
  v1::World bad;
  bad.set_time_step(-1);
  stream.SetWorld(bad);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(RoundTrip(stream).message().find("world.time_step"), 0);
  stream.SetWorld(WorldWithGravity(2));
  ASSERT_TRUE(stream.Send(Tick(1)).ok());
  ExpectAnswer(stream.Wait(), 1, 2);
}

TEST(TickStream, FailsOnlyTheTickThatIsTooLarge) {
  const Server server({"--max_request_bytes=4096"});
  TickStream stream = Connect(server.address()).OpenStream();
  stream.SetWorld(WorldWithGravity(2));
  v1::StreamBatchesRequest large = Tick(2);
  large.add_queries()->mutable_volley()->mutable_target_positions()->Resize(3'000, 1);
  for (const auto& tick : {Tick(1), large, Tick(3)}) ASSERT_TRUE(stream.Send(tick).ok());
  ExpectAnswer(stream.Wait(), 1, 2);
  EXPECT_EQ(stream.Wait()->response.status().code(), StatusCode::kResourceExhausted);
  ExpectAnswer(stream.Wait(), 3, 2);
}

TEST(TickStream, SkipsAndExpiresTicksWhileTheServerIsStuck) {
  const Server server;
  server.Freeze();
  TickStream stream = Connect(server.address(), {.timeout = milliseconds(200)})
                          .OpenStream({.max_pending_ticks = 2});
  EXPECT_TRUE(stream.Send(Tick(1)).ok());
  EXPECT_TRUE(stream.Send(Tick(2)).ok());
  EXPECT_EQ(stream.Send(Tick(3)).code(), StatusCode::kResourceExhausted);
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(stream.Wait()->response.status().code(), StatusCode::kDeadlineExceeded);
  }
  server.Thaw();
  // A late answer to an expired tick must not be taken for a newer tick's.
  EXPECT_TRUE(Eventually([&] {
    if (!stream.Send(Tick(4)).ok()) return false;
    const auto response = stream.Wait()->response;
    if (response.ok()) {
      EXPECT_EQ(response->tick_id(), 4);
    }
    return response.ok();
  }));
}

TEST(Security, NeedsTheRightAuthorityNameCertificateAndToken) {
  const Scratch files;
  for (const char* name : {"server.test", "client.test"}) files.MakeCertificate(name);
  const Server server({"--listen=127.0.0.1:0", "--tls_cert=" + files.Path("server.test.crt"),
                       "--tls_key=" + files.Path("server.test.key"),
                       "--tls_client_ca=" + files.Path("client.test.crt"),
                       "--token_file=" + files.Write("token", "a-token-for-this-test\n")});
  const auto expect = [&](StatusCode code, const std::function<void(ClientOptions&)>& change) {
    ClientOptions options{.timeout = kPatient,
                          .tls = TlsOptions{.ca_pem = files.Read("server.test.crt"),
                                            .certificate_pem = files.Read("client.test.crt"),
                                            .key_pem = files.Read("client.test.key"),
                                            .server_name = "server.test"},
                          .token = "a-token-for-this-test"};
    change(options);
    const Client client = Connect(server.address(), options);
    EXPECT_EQ(client.Call(RangeRequest()).status().code(), code);
    TickStream stream = client.OpenStream();
    EXPECT_EQ(RoundTrip(stream).code(), code);
  };
  expect(StatusCode::kOk, [](auto&) {});
  expect(StatusCode::kUnauthenticated, [](auto& options) { options.token = "another"; });
  expect(StatusCode::kUnavailable, [](auto& options) { options.tls.reset(); });
  expect(StatusCode::kUnavailable, [](auto& options) { options.tls->server_name = "other.test"; });
  expect(StatusCode::kUnavailable,
         [](auto& options) { options.tls->ca_pem = options.tls->certificate_pem; });
  expect(StatusCode::kUnavailable,
         [](auto& options) { options.tls->certificate_pem = options.tls->key_pem = ""; });
}

}  // namespace
}  // namespace deadeye
