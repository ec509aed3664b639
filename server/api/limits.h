#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "deadeye/core/base/budget.h"

namespace deadeye::api {

// What one call may ask for. The server has a flag for each.
struct Limits {
  int64_t max_request_bytes = 4 << 20;
  int64_t max_response_bytes = 4 << 20;
  int64_t max_json_depth = 32;
  int64_t max_volley_shots = 32'768;  // In all of one call's volleys.
  int64_t max_batch_queries = 4'096;
  int64_t max_obstacles = 1'024;
  int64_t max_waypoints = 1'024;  // Of one path, and the samples of one target.
  int64_t max_trajectory_points = WorkLimits{}.trajectory_points;
  int64_t max_name_bytes = 1'024;  // An answer may repeat a name for every bounce.
  // Nested messages and strings: bounds the parse's memory.
  int64_t max_request_messages = 131'072;
  int64_t max_steps_per_shot = WorkLimits{}.steps_per_shot;
  int64_t max_steps_per_call = WorkLimits{}.steps_per_call;
  int64_t max_level_bytes = 384 << 20;
  int64_t max_bodies = 64;            // Of one shot's enemies, and of its allies.
  int64_t max_observations = 32'768;  // Of one body: nine minutes at 60 Hz.
};

// One limit, as flags and GetServerInfo name it.
struct LimitInfo {
  std::string_view name;
  std::string_view help;
  int64_t Limits::* member;
};

inline constexpr auto kLimitTable = std::to_array<LimitInfo>({
    {"max_request_bytes", "The largest request, in bytes.", &Limits::max_request_bytes},
    {"max_response_bytes", "The largest response, in bytes of its binary form.",
     &Limits::max_response_bytes},
    {"max_json_depth", "The deepest nesting of a JSON request.", &Limits::max_json_depth},
    {"max_volley_shots", "The most shots in all of one call's volleys.", &Limits::max_volley_shots},
    {"max_batch_queries", "The most queries in a batch.", &Limits::max_batch_queries},
    {"max_obstacles", "The most obstacles in a world.", &Limits::max_obstacles},
    {"max_waypoints", "The most waypoints or samples of one target.", &Limits::max_waypoints},
    {"max_trajectory_points", "The most points of one trajectory.", &Limits::max_trajectory_points},
    {"max_name_bytes", "The longest name of an obstacle, in bytes.", &Limits::max_name_bytes},
    {"max_request_messages", "The most nested messages and strings in a request.",
     &Limits::max_request_messages},
    {"max_steps_per_shot", "The work after which one shot is given up as NOT_CONVERGED.",
     &Limits::max_steps_per_shot},
    {"max_steps_per_call", "The work after which a whole call is refused.",
     &Limits::max_steps_per_call},
    {"max_level_bytes", "The memory for stored levels, and the largest PutLevel call.",
     &Limits::max_level_bytes},
    {"max_bodies", "The most enemies, and the most allies, of one best shot.", &Limits::max_bodies},
    {"max_observations", "The most observations of one body.", &Limits::max_observations},
});
static_assert(sizeof(Limits) == kLimitTable.size() * sizeof(int64_t), "List every limit");

}  // namespace deadeye::api
