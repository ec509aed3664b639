#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include "server/api/schema.h"
#include "tests/server/harness.h"

namespace deadeye::api {
namespace {

// At speed 10, the range is 100 over the strength of gravity.
constexpr char kRange[] = R"({"range": {"projectile": {"speed": 10}}})";

v1::ComputeBatchResponse Batch(const std::string& json) {
  return Ask<v1::ComputeBatchResponse>(Rpc::kComputeBatch, *NewRequest(Rpc::kComputeBatch, json));
}

std::string ManyQueries(int count) {
  std::string wire;
  const std::string query = Nest(2, FromJson<v1::Query>(kRange).SerializeAsString());
  for (int i = 0; i < count; ++i) wire += query;
  return wire;
}

TEST(Batch, EachAnswerIsThatOfItsOwnCallInOrder) {
  std::string request;
  std::string expected;
  for (const auto& [name, rpc, json, expect] : ReadExamples("examples.jsonl")) {
    const Descriptor& query = MessageNamed("Query");
    for (int i = 0; i < query.field_count(); ++i) {
      if (query.field(i)->message_type() != &RequestType(rpc)) continue;
      const std::string wire = NewRequest(rpc, json)->SerializeAsString();
      request += Nest(2, Nest(query.field(i)->number(), wire));
      expected += Nest(1, Nest(query.field(i)->number(), Send(rpc, wire).value_or("failed")));
    }
  }
  ASSERT_FALSE(request.empty());
  EXPECT_TRUE(Send(Rpc::kComputeBatch, request).value_or("") == expected);
}

TEST(Batch, AQuerysOwnWorldTakesThePlaceOfTheSharedOne) {
  const auto batch = Batch(std::string(R"({"world": {"gravity": {"y": -2}}, "queries": [
      {"range": {"projectile": {"speed": 10}, "world": {}}}, )") +
                           kRange + "]}");
  ASSERT_EQ(batch.answers_size(), 2);
  EXPECT_NEAR(batch.answers(0).range().range(), 100 / 9.81, 1e-9);
  EXPECT_NEAR(batch.answers(1).range().range(), 50, 1e-9);
}

TEST(Batch, AnEmptyOneHasNoAnswers) { EXPECT_EQ(Batch("{}").answers_size(), 0); }

TEST(Batch, ABadQueryFailsAloneWithTheErrorOfItsOwnCall) {
  const auto wire = [](const char* json) {
    return NewRequest(Rpc::kComputeRange, json)->SerializeAsString();
  };
  std::string many_obstacles;
  for (int i = 0; i < 1025; ++i) many_obstacles += Nest(1, Nest(8, ""));
  for (const std::string& bad :
       {wire("{}"), wire(R"({"projectile": {"speed": -1}})"),
        wire(R"({"projectile": {"speed": 1}, "world": {"up": {}}})"), Nest(2, Nest(99, "")),
        Nest(1, "\x48\x09"), std::string("\xFF"), many_obstacles}) {
    const absl::Status alone = Send(Rpc::kComputeRange, bad).status();
    v1::ComputeBatchResponse batch;
    ASSERT_TRUE(batch.ParseFromString(
        Send(Rpc::kComputeBatch, ManyQueries(1) + Nest(2, Nest(1, bad)) + ManyQueries(1))
            .value_or("")));
    ASSERT_EQ(batch.answers_size(), 3) << alone;
    EXPECT_EQ(batch.answers(0).range().outcome(), v1::OUTCOME_HIT);
    EXPECT_EQ(batch.answers(1).error().code(), 3);
    EXPECT_EQ(batch.answers(1).error().message(), alone.message());
    EXPECT_EQ(batch.answers(2).range().outcome(), v1::OUTCOME_HIT);
  }
}

TEST(Batch, AQueryOfNoKnownKindIsNamedByItsPlace) {
  v1::ComputeBatchResponse batch;
  ASSERT_TRUE(batch.ParseFromString(
      Send(Rpc::kComputeBatch, Nest(2, "") + Nest(2, Nest(9, ""))).value_or("")));
  ASSERT_EQ(batch.answers_size(), 2);
  EXPECT_TRUE(batch.answers(0).error().message().starts_with("queries[0]: is empty"));
  EXPECT_TRUE(batch.answers(1).error().message().starts_with("queries[1]: has unknown field"));
}

TEST(Batch, TooMuchWorkInAllIsRefusedWhole) {
  const Limits limits{.max_steps_per_call = 10'000};
  EXPECT_TRUE(Send(Rpc::kComputeBatch, ManyQueries(1), limits).ok());
  EXPECT_EQ(Send(Rpc::kComputeBatch, ManyQueries(4096), limits).status().code(),
            absl::StatusCode::kResourceExhausted);
}

// Minutes of work.
std::string EndlessQuery() {
  auto query = FromJson<v1::Query>(R"({"volley": {
      "world": {"engine": "ENGINE_BULLET", "time_step": 1e-4},
      "projectile": {"speed": 50, "quadratic_drag": 0.01}}})");
  for (int i = 0; i < 3 * 4'000; ++i) query.mutable_volley()->add_target_positions(i % 3 ? 1 : 40);
  return Nest(2, query.SerializeAsString());
}

std::string TimeBudget(double seconds) {
  v1::ComputeBatchRequest request;
  request.set_time_budget_seconds(seconds);
  return request.SerializeAsString();
}

// The code of each answer's error, or 0.
std::vector<int> Codes(const absl::StatusOr<std::string>& wire) {
  v1::ComputeBatchResponse batch;
  EXPECT_TRUE(wire.ok() && batch.ParseFromString(*wire)) << wire.status();
  std::vector<int> codes;
  for (const v1::Answer& answer : batch.answers()) codes.push_back(answer.error().code());
  return codes;
}

TEST(Batch, AQueryPastTheStepLimitFailsAlone) {
  const std::string queries = ManyQueries(1) + EndlessQuery() + EndlessQuery() + ManyQueries(2);
  for (const std::string& budget : {std::string(), TimeBudget(1e9)}) {
    EXPECT_EQ(Codes(Send(Rpc::kComputeBatch, queries + budget, {.max_steps_per_call = 100'000})),
              (std::vector{0, 8, 8, 0, 0}));
  }
}

TEST(TimeBudget, CheapQueriesAreAnsweredWhateverTheirPlace) {
  const std::string queries = EndlessQuery() + ManyQueries(1) + EndlessQuery() + ManyQueries(1);
  EXPECT_EQ(Codes(Send(Rpc::kComputeBatch, queries + TimeBudget(0.3),
                       {.max_steps_per_call = 1'000'000'000'000})),
            (std::vector{4, 0, 4, 0}));
}

TEST(TimeBudget, AnAmpleOneChangesNoAnswer) {
  for (const auto& [name, rpc, json, expect] : ReadExamples("examples.jsonl")) {
    if (rpc != Rpc::kComputeBatch) continue;
    const std::string wire = NewRequest(rpc, json)->SerializeAsString();
    EXPECT_TRUE(Send(rpc, wire + TimeBudget(1e300)).value_or("failed") ==
                Send(rpc, wire).value_or(""))
        << name;
  }
}

TEST(TimeBudget, ItRunsFromWhenTheMessageWasInHand) {
  Progress waited;
  waited.start -= std::chrono::hours(1);
  const auto reply = Service().Call(Rpc::kComputeBatch, Encoding::kBinary,
                                    ManyQueries(2) + TimeBudget(60), nullptr, &waited);
  EXPECT_EQ(Codes(reply.value().body), (std::vector{4, 4}));
}

TEST(TimeBudget, AnswersOutliveAnInterrupt) {
  const std::string wire = ManyQueries(2) + EndlessQuery() + TimeBudget(60);
  const auto stop = [](int64_t steps) {
    return steps > 9'999 ? absl::AbortedError("") : absl::OkStatus();
  };
  Progress progress;
  ASSERT_FALSE(Service().Call(Rpc::kComputeBatch, Encoding::kBinary, wire, stop, &progress).ok());
  progress.start -= std::chrono::hours(1);
  const auto reply = Service().Call(Rpc::kComputeBatch, Encoding::kBinary, wire, stop, &progress);
  EXPECT_EQ(Codes(reply.value().body), (std::vector{0, 0, 4}));
  EXPECT_EQ(reply->shots[v1::OUTCOME_HIT], 2);
}

TEST(TimeBudget, ItIsAFiniteTime) {
  EXPECT_EQ(Codes(Send(Rpc::kComputeBatch, ManyQueries(1) + TimeBudget(0))), std::vector{4});
  for (const double bad : {-1.0, HUGE_VAL, std::nan("")}) {
    EXPECT_TRUE(Refused(Send(Rpc::kComputeBatch, TimeBudget(bad)), "time_budget_seconds: "));
  }
}

TEST(Batch, AnInterruptEndsIt) {
  const auto reply = Service().Call(Rpc::kComputeBatch, Encoding::kBinary, ManyQueries(4096),
                                    [](int64_t) { return absl::DeadlineExceededError("late"); });
  EXPECT_EQ(reply.status(), absl::DeadlineExceededError("late"));
}

class Stream : public ::testing::Test {
 protected:
  static std::string Wire(const std::string& json) {
    return NewRequest(Rpc::kStreamBatches, json)->SerializeAsString();
  }

  v1::StreamBatchesResponse Tick(const std::string& wire) {
    const absl::StatusOr<Reply> reply = service_.Continue(state_, wire);
    v1::StreamBatchesResponse response;
    EXPECT_TRUE(reply.ok() && response.ParseFromString(reply->body)) << reply.status();
    return response;
  }

  double Gravity() { return -Tick(ManyQueries(1)).answers().at(0).range().physics().gravity().y(); }

  const Service service_{{.max_request_bytes = 100'000, .max_response_bytes = 50'000}};
  StreamState state_;
};

TEST_F(Stream, KeepsItsWorldUntilAMessageReplacesIt) {
  EXPECT_EQ(Gravity(), 9.81);
  const auto reply =
      Tick(Wire(R"({"world": {"gravity": {"y": -2}}, "tick_id": 5})") + ManyQueries(1));
  EXPECT_EQ(reply.tick_id(), 5);
  EXPECT_FALSE(reply.has_error());
  EXPECT_NEAR(reply.answers().at(0).range().range(), 50, 1e-9);
  Tick(Wire(R"({"queries": [{"range": {"world": {}, "projectile": {"speed": 1}}}]})"));
  EXPECT_EQ(Gravity(), 2);
  Tick(Wire(R"({"world": {}})"));
  EXPECT_EQ(Gravity(), 9.81);
}

TEST_F(Stream, ARefusedMessageGetsAnErrorWithItsTickAndChangesNothing) {
  Tick(Wire(R"({"world": {"gravity": {"y": -2}}})"));
  const std::string world = Wire(R"({"world": {"gravity": {"y": -3}}})");
  for (const auto& [bad, start] : {std::pair{Wire(R"({"world": {"up": {}}})"), "world.up: "},
                                   {Nest(99, ""), "request: has unknown field"},
                                   {ManyQueries(4097), "queries: "},
                                   {ManyQueries(9000), "request: is larger"},
                                   {ManyQueries(4096), "response: "}}) {
    const auto reply = Tick(world + bad + Wire(R"({"tick_id": "18446744073709551615"})"));
    EXPECT_TRUE(reply.error().message().starts_with(start)) << reply.error().message();
    EXPECT_NE(reply.error().code(), 0);
    EXPECT_EQ(reply.tick_id(), UINT64_MAX);
    EXPECT_EQ(reply.answers_size(), 0);
    EXPECT_EQ(Gravity(), 2);
  }
}

TEST_F(Stream, OnlyAnInterruptFailsIt) {
  const auto reply =
      service_.Continue(state_, Wire(R"({"world": {"gravity": {"y": -3}}})") + ManyQueries(500),
                        [](int64_t) { return absl::CancelledError("gone"); });
  EXPECT_EQ(reply.status(), absl::CancelledError("gone"));
  EXPECT_EQ(Gravity(), 9.81);
}

}  // namespace
}  // namespace deadeye::api
