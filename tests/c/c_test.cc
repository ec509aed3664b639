// The C library through its header alone.
#include "deadeye/c.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kRange = R"({"world":{"gravity":{"y":-10}},"projectile":{"speed":20}})";
constexpr std::string_view kWall =
    R"({"world":{"obstacles":[{"box":{"center":{"x":20},"half_extents":{"x":1,"y":9,"z":50}}}]}})";

struct Answer {
  int code;
  std::string reply;
};

class Context {
 public:
  deadeye_context* get() const { return context_.get(); }
  std::string error() const { return deadeye_error(get()); }

  // The request is copied with no spare byte, so that a sanitizer sees any read past its end.
  Answer Call(const char* rpc, std::string_view request,
              decltype(deadeye_call_json) call = deadeye_call_json) const {
    const std::vector<char> exact(request.begin(), request.end());
    const char* reply = nullptr;
    size_t size = 0;
    const int code = call(get(), rpc, exact.data(), exact.size(), &reply, &size);
    EXPECT_EQ(reply[size], '\0');
    return {code, {reply, size}};
  }

  auto Weapon(std::string_view json) const {
    deadeye_weapon* weapon = nullptr;
    const int code = deadeye_weapon_open(get(), json.data(), json.size(), &weapon);
    EXPECT_EQ(code == DEADEYE_OK, weapon != nullptr);
    return std::shared_ptr<deadeye_weapon>(weapon, deadeye_weapon_close);
  }

  // A weapon's JSON, on a level that this puts.
  std::string BehindWall() const {
    const std::string reply = Call("PutLevel", kWall).reply;
    return R"({"projectile":{"speed":30},"world":)" + reply.substr(0, reply.find(',')) + "}}";
  }

 private:
  std::unique_ptr<deadeye_context, void (*)(deadeye_context*)> context_{deadeye_open(),
                                                                        deadeye_close};
};

class CLibrary : public testing::Test {
 protected:
  int Intercept() { return deadeye_intercept(context_.get(), weapon_.get(), &query_, &result_); }
  int Volley() { return deadeye_volley(context_.get(), weapon_.get(), &rows_, &columns_); }

  void ExpectRefused(int code, const std::string& start) {
    EXPECT_EQ(code, DEADEYE_INVALID_ARGUMENT) << start;
    EXPECT_THAT(context_.error(), StartsWith(start));
  }

  Context context_;
  std::shared_ptr<deadeye_weapon> weapon_ = context_.Weapon(R"({"projectile":{"speed":30}})");
  deadeye_intercept_query query_{
      .size = sizeof query_, .target_position = {40, 0, 10}, .target_velocity = {0, 0, 5}};
  deadeye_intercept_result result_{.size = sizeof result_};
  std::vector<double> targets_{40, 0, 10, 500, 0, 0};
  std::vector<uint8_t> outcomes_ = std::vector<uint8_t>(2);
  std::vector<double> launches_ = std::vector<double>(6, 7);
  std::vector<double> times_ = std::vector<double>(2, 7);
  deadeye_volley_query rows_{.size = sizeof rows_, .count = 2, .target_positions = targets_.data()};
  deadeye_volley_result columns_{.size = sizeof columns_,
                                 .outcomes = outcomes_.data(),
                                 .launch_velocities = launches_.data(),
                                 .flight_times = times_.data()};
};

double Miss(const deadeye_intercept_query& query, const deadeye_shot& shot) {
  const double t = shot.flight_time;
  const auto gap = [&](double deadeye_vec3::* axis, double gravity) {
    return query.shooter_position.*axis - query.target_position.*axis +
           (shot.launch_velocity.*axis - query.target_velocity.*axis) * t +
           (gravity - query.target_acceleration.*axis) * t * t / 2;
  };
  return std::hypot(gap(&deadeye_vec3::x, 0), gap(&deadeye_vec3::y, -9.81),
                    gap(&deadeye_vec3::z, 0));
}

TEST_F(CLibrary, JsonGetsTheLevelRange) {
  const auto [code, reply] = context_.Call("ComputeRange", kRange);
  ASSERT_EQ(code, DEADEYE_OK);
  EXPECT_NEAR(std::stod(reply.substr(reply.find("\"range\":") + 8)), 20.0 * 20 / 10, 1e-9);
  EXPECT_EQ(context_.error(), "");
}

TEST_F(CLibrary, BadJsonIsAnErrorWhereverItIsCut) {
  for (size_t size = 1; size < kRange.size(); ++size) {
    const auto [code, reply] = context_.Call("ComputeRange", kRange.substr(0, size));
    EXPECT_EQ(code, DEADEYE_INVALID_ARGUMENT);
    EXPECT_THAT(reply, StartsWith(R"({"code":3,"message":")"));
    EXPECT_THAT(context_.error(), HasSubstr("is not valid JSON"));
  }
  for (const std::string& bad :
       {std::string(100'000, '['), std::string("{\"\xff\":1}"), std::string("{}\0{}", 5),
        std::string(R"({"projectile":{"speed":NaN}})")}) {
    EXPECT_EQ(context_.Call("ComputeRange", bad).code, DEADEYE_INVALID_ARGUMENT);
    EXPECT_EQ(context_.Weapon(bad), nullptr);
  }
}

TEST_F(CLibrary, ABinaryFailureIsAnErrorMessage) {
  const auto [code, reply] = context_.Call("ComputeRange", "", deadeye_call_binary);
  ExpectRefused(code, "projectile: is missing");
  EXPECT_EQ(reply, std::string("\10\3\22") + static_cast<char>(context_.error().size()) +
                       context_.error());
  ExpectRefused(context_.Call("ComputeRange", "\22\77", deadeye_call_binary).code,
                "request: is cut short");
}

TEST_F(CLibrary, AnUnknownCallOrAStreamIsUnimplemented) {
  EXPECT_EQ(context_.Call("Compute\xff", "{}").code, DEADEYE_UNIMPLEMENTED);
  EXPECT_THAT(context_.error(),
              StartsWith(R"(rpc: is "Compute\xff"; must be one of ComputeRange)"));
  EXPECT_EQ(context_.Call("StreamBatches", "{}").code, DEADEYE_UNIMPLEMENTED);
}

TEST_F(CLibrary, NullPointersAreNamed) {
  deadeye_context* context = context_.get();
  const char* reply = nullptr;
  size_t size = 0;
  for (const auto call : {deadeye_call_json, deadeye_call_binary}) {
    EXPECT_EQ(call(nullptr, "GetServerInfo", "", 0, &reply, &size), DEADEYE_INVALID_ARGUMENT);
    EXPECT_THAT(std::string(reply, size), HasSubstr("context: is null"));
    EXPECT_EQ(call(nullptr, nullptr, nullptr, 1, nullptr, nullptr), DEADEYE_INVALID_ARGUMENT);
    ExpectRefused(call(context, nullptr, "", 0, &reply, &size), "rpc: is null");
    ExpectRefused(call(context, "GetServerInfo", nullptr, 2, &reply, &size), "request: is null");
    ExpectRefused(call(context, "GetServerInfo", "", 0, nullptr, &size), "reply: is null");
    ExpectRefused(call(context, "GetServerInfo", "", 0, &reply, nullptr), "reply_size: is null");
    EXPECT_EQ(call(context, "GetServerInfo", nullptr, 0, &reply, &size), DEADEYE_OK);
  }
  deadeye_weapon* none = nullptr;
  ExpectRefused(deadeye_weapon_open(context, nullptr, 2, &none), "json: is null");
  ExpectRefused(deadeye_weapon_open(context, "{}", 2, nullptr), "weapon: is null");
  ExpectRefused(deadeye_intercept(context, nullptr, &query_, &result_), "weapon: is null");
  ExpectRefused(deadeye_intercept(context, weapon_.get(), nullptr, &result_), "query: is null");
  ExpectRefused(deadeye_intercept(context, weapon_.get(), &query_, nullptr), "result: is null");
  ExpectRefused(deadeye_volley(context, nullptr, &rows_, &columns_), "weapon: is null");
  ExpectRefused(deadeye_volley(context, weapon_.get(), nullptr, &columns_), "query: is null");
  ExpectRefused(deadeye_volley(context, weapon_.get(), &rows_, nullptr), "result: is null");
  rows_.target_positions = nullptr;
  ExpectRefused(Volley(), "target_positions: is null");

  EXPECT_EQ(deadeye_weapon_open(nullptr, "{}", 2, &none), DEADEYE_INVALID_ARGUMENT);
  EXPECT_EQ(deadeye_intercept(nullptr, weapon_.get(), &query_, &result_), DEADEYE_INVALID_ARGUMENT);
  EXPECT_EQ(deadeye_volley(nullptr, weapon_.get(), &rows_, &columns_), DEADEYE_INVALID_ARGUMENT);
  EXPECT_EQ(deadeye_set_timeout(nullptr, 1), DEADEYE_INVALID_ARGUMENT);
  EXPECT_STREQ(deadeye_error(nullptr), "context: is null");
  EXPECT_STREQ(deadeye_weapon_warnings(nullptr), "");
  deadeye_weapon_close(nullptr);
  deadeye_close(nullptr);
}

// A copy of a struct in exactly `size` bytes of the heap.
template <typename Struct>
class Resized {
 public:
  Resized(const Struct& from, size_t size) : bytes_(size) {
    std::memcpy(bytes_.data(), &from, std::min(size, sizeof from));
    std::memcpy(bytes_.data(), &size, sizeof size);
  }
  Struct* get() { return reinterpret_cast<Struct*>(bytes_.data()); }
  char& back() { return bytes_.back(); }

 private:
  std::vector<char> bytes_;
};

TEST_F(CLibrary, ShortStructsAreRefusedUnread) {
  deadeye_context* context = context_.get();
  const deadeye_weapon* weapon = weapon_.get();
  const auto each_length = [&](const auto& whole, const char* name, auto call) {
    for (size_t size = sizeof(size_t); size < sizeof whole; ++size) {
      ExpectRefused(call(Resized(whole, size).get()), name);
    }
  };
  each_length(query_, "query.size",
              [&](auto* cut) { return deadeye_intercept(context, weapon, cut, &result_); });
  each_length(result_, "result.size",
              [&](auto* cut) { return deadeye_intercept(context, weapon, &query_, cut); });
  each_length(rows_, "query.size",
              [&](auto* cut) { return deadeye_volley(context, weapon, cut, &columns_); });
  each_length(columns_, "result.size",
              [&](auto* cut) { return deadeye_volley(context, weapon, &rows_, cut); });
  for (const size_t unset : {size_t{0}, std::numeric_limits<size_t>::max()}) {
    query_.size = unset;
    ExpectRefused(Intercept(), "query.size");
  }
}

TEST_F(CLibrary, ALaterVersionsStructWorksUntilItSetsANewField) {
  Resized query(query_, sizeof query_ + 8);
  Resized result(result_, sizeof result_ + 8);
  result.back() = 1;
  EXPECT_EQ(deadeye_intercept(context_.get(), weapon_.get(), query.get(), result.get()),
            DEADEYE_OK);
  EXPECT_EQ(result.back(), 0);
  query.back() = 1;
  ExpectRefused(deadeye_intercept(context_.get(), weapon_.get(), query.get(), result.get()),
                "query: sets a field");
}

TEST_F(CLibrary, BothArcsOfAnInterceptLand) {
  query_.shooter_position = {1, 2, 3};
  query_.target_acceleration = {-0.5, 0, 0};
  ASSERT_EQ(Intercept(), DEADEYE_OK);
  EXPECT_EQ(result_.outcome, DEADEYE_OUTCOME_HIT);
  EXPECT_EQ(result_.shot_count, 2);
  EXPECT_LT(result_.soonest.flight_time + 1, result_.latest.flight_time);
  EXPECT_LT(Miss(query_, result_.soonest), 1e-9);
  EXPECT_LT(Miss(query_, result_.latest), 1e-9);

  query_.target_position.x = 500;
  ASSERT_EQ(Intercept(), DEADEYE_OK);
  EXPECT_EQ(result_.outcome, DEADEYE_OUTCOME_OUT_OF_REACH);
  EXPECT_EQ(result_.soonest.flight_time, 0);
  query_.target_position.x = NAN;
  ExpectRefused(Intercept(), "target.position");
}

TEST_F(CLibrary, EveryColumnOfAVolleyMeansWhatItDoesInAnIntercept) {
  const std::string shooter =
      R"("shooter":{"velocity_inheritance":1,"hand_offset":{"side":1},"turret":{"aim_direction":{"x":1},"yaw_rate_degrees":90})";
  weapon_ =
      context_.Weapon(R"({"projectile":{"speed":35},)" + shooter + R"(,"launch_delay":0.5}})");
  query_ = {sizeof query_, {1, 2, 3},  {2, 0, 1}, {40, 0, 10},
            {0, 0, 5},     {-1, 0, 0}, {1, 0, 1}, {0, 0, -1}};
  ASSERT_EQ(Intercept(), DEADEYE_OK) << context_.error();
  ASSERT_EQ(result_.shot_count, 2);
  EXPECT_GT(result_.latest.launch_time, 1.5);  // It has more than 90 degrees to turn.

  weapon_ = context_.Weapon(R"({"projectile":{"speed":5},)" + shooter + "}}");
  const double speed = 35;
  const double delay = 0.5;
  rows_ = {sizeof rows_,
           1,
           1,
           DEADEYE_ARC_LATEST,
           &query_.target_position.x,
           &query_.target_velocity.x,
           &query_.target_acceleration.x,
           &query_.shooter_position.x,
           &query_.shooter_velocity.x,
           &query_.shooter_facing.x,
           &query_.shooter_aim.x,
           &speed,
           &delay};
  deadeye_shot row{};
  columns_ = {sizeof columns_,      outcomes_.data(),       &row.launch_velocity.x,
              &row.flight_time,     &row.launch_position.x, &row.launch_time,
              &row.aim_direction.x, &row.impact_position.x};
  ASSERT_EQ(Volley(), DEADEYE_OK) << context_.error();
  EXPECT_NEAR(row.flight_time, result_.latest.flight_time, 1e-6);
  EXPECT_NEAR(row.launch_time, result_.latest.launch_time, 1e-6);
  for (const auto vector : {&deadeye_shot::launch_velocity, &deadeye_shot::launch_position,
                            &deadeye_shot::aim_direction, &deadeye_shot::impact_position}) {
    const deadeye_vec3 a = row.*vector;
    const deadeye_vec3 b = result_.latest.*vector;
    EXPECT_LT(std::hypot(a.x - b.x, a.y - b.y, a.z - b.z), 1e-5);
  }
}

TEST_F(CLibrary, AVolleysRowFailsAlone) {
  ASSERT_EQ(Volley(), DEADEYE_OK);
  EXPECT_THAT(outcomes_, testing::ElementsAre(DEADEYE_OUTCOME_HIT, DEADEYE_OUTCOME_OUT_OF_REACH));
  EXPECT_NEAR(launches_[0] * times_[0], 40, 1e-9);
  EXPECT_EQ(times_[1], 0);
  targets_[3] = NAN;
  ASSERT_EQ(Volley(), DEADEYE_OK);
  EXPECT_THAT(outcomes_, testing::ElementsAre(DEADEYE_OUTCOME_HIT, DEADEYE_OUTCOME_INVALID));
  EXPECT_THAT(context_.error(), StartsWith("target_positions"));
}

TEST_F(CLibrary, AVolleysCountsAreChecked) {
  const deadeye_volley_query good = rows_;
  const auto refuses = [&](size_t deadeye_volley_query::* field, size_t value, const char* name) {
    rows_ = good;
    rows_.*field = value;
    ExpectRefused(Volley(), name);
  };
  refuses(&deadeye_volley_query::count, std::numeric_limits<size_t>::max(), "count");
  refuses(&deadeye_volley_query::shooter_count, 3, "shooter_count");
  refuses(&deadeye_volley_query::shooter_count, 1, "shooter_positions");
  refuses(&deadeye_volley_query::arc, 4, "arc");
  rows_ = {.size = sizeof rows_};
  EXPECT_EQ(Volley(), DEADEYE_OK);
}

TEST_F(CLibrary, GravitiesComeOnlyWhereTheyAreSolvedFor) {
  std::vector<double> gravities(6);
  columns_.gravities = gravities.data();
  ExpectRefused(Volley(), "gravities");
  weapon_ = context_.Weapon(R"({"projectile":{"lateral":{"speed":100,"apex_height":5}}})");
  ASSERT_EQ(Volley(), DEADEYE_OK);
  EXPECT_NEAR(gravities[4], -8.0 * 5 / (5 * 5), 1e-9);
}

TEST_F(CLibrary, AWeaponIgnoresNoField) {
  for (const auto& [json, start] : std::to_array<std::array<const char*, 2>>({
           {"{}", "projectile: is missing"},
           {R"({"projectile":{"speed":-1}})", "projectile.speed"},
           {R"({"projectile":{"speed":1},"scatter":{}})", "scatter: is not part of a weapon"},
           {R"({"projectile":{"speed":1},"shooter":{"position":{"x":1}}})", "shooter.position"},
           {R"({"projectile":{"speed":1},"world":{"level_id":"gone"}})", "world.level_id"},
       })) {
    EXPECT_EQ(context_.Weapon(json), nullptr);
    EXPECT_THAT(context_.error(), StartsWith(start));
  }
  query_.shooter_aim = {1, 0, 0};
  ExpectRefused(Intercept(), "shooter_aim");
  EXPECT_STREQ(deadeye_weapon_warnings(weapon_.get()), "");
  weapon_ = context_.Weapon(R"({"projectile":{"speed":30},"world":{"wind":{"x":1}}})");
  EXPECT_THAT(deadeye_weapon_warnings(weapon_.get()), StartsWith("world.wind"));
}

TEST_F(CLibrary, ATimeoutEndsALongCall) {
  ExpectRefused(deadeye_set_timeout(context_.get(), NAN), "timeout");
  weapon_ = context_.Weapon(R"({"projectile":{"speed":30,"quadratic_drag":0.01}})");
  targets_.assign(600, 10);
  rows_ = {.size = sizeof rows_, .count = 200, .target_positions = targets_.data()};
  columns_ = {.size = sizeof columns_};
  ASSERT_EQ(deadeye_set_timeout(context_.get(), 1e-9), DEADEYE_OK);
  EXPECT_EQ(Volley(), DEADEYE_DEADLINE_EXCEEDED);
  ASSERT_EQ(deadeye_set_timeout(context_.get(), 0), DEADEYE_OK);
  EXPECT_EQ(Volley(), DEADEYE_OK);
}

TEST_F(CLibrary, ALevelOutlivesTheContextThatPutIt) {
  weapon_ = context_.Weapon(Context().BehindWall());
  ASSERT_EQ(Intercept(), DEADEYE_OK);
  EXPECT_EQ(result_.shot_count, 1);
  EXPECT_GT(result_.soonest.pitch_degrees, 45);
}

TEST(CLibraryAlone, LevelsGoWithTheLastContext) {
  const std::string weapon = Context().BehindWall();
  EXPECT_EQ(Context().Call("ComputeRange", weapon).code, DEADEYE_NOT_FOUND);
}

#ifndef __EMSCRIPTEN__  // It is built with no threads.
TEST_F(CLibrary, ThreadsShareLevelsAndWeapons) {
  const std::string json = context_.BehindWall();
  weapon_ = context_.Weapon(json);
  const auto work = [&] {
    const Context own;
    for (int i = 0; i < 50; ++i) {
      deadeye_intercept_result result{.size = sizeof result};
      EXPECT_EQ(deadeye_intercept(own.get(), weapon_.get(), &query_, &result), DEADEYE_OK);
      EXPECT_EQ(result.shot_count, 1);
      EXPECT_EQ(own.BehindWall(), json);
    }
  };
  std::array threads{std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
}
#endif

}  // namespace
