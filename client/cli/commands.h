#pragma once

#include <array>
#include <optional>

#include "server/api/service.h"

namespace deadeye::cli {

struct Command {
  const char* name;
  const char* operands;
  const char* summary;
  std::optional<api::Rpc> rpc;  // Whose request its flags fill.
  const char* examples;         // One on each line. The first is also in the overview.
};

inline constexpr auto kCommands = std::to_array<Command>({
    {"range", "", "How far a weapon reaches.", api::Rpc::kComputeRange,
     "deadeye range --speed=20 --height=50\n"
     "deadeye range --speed=20 --pitch=30 --engine=jolt\n"
     "deadeye range --speed=40 --quadratic_drag=0.01 --wind=5,0,0 --danger_zone_bearings=8"},
    {"solve", "", "Every shot that hits a point.", api::Rpc::kComputeFiringSolution,
     "deadeye solve --speed=30 --target=60,0,0 --engine=godot_4_3d\n"
     "deadeye solve --apex_height=8 --shooter=0,1.5,0 --target=20,3,10\n"
     "deadeye solve --view=side --gravity=0,980 --speed=700 --target=400,-50\n"
     R"(deadeye solve --speed=30 --target=60,0,0 --obstacles='{"sphere":{"center":{"x":30},"radius":9}}')"},
    {"intercept", "", "Every shot that hits a moving target.", api::Rpc::kComputeIntercept,
     "deadeye intercept --speed=30 --target=40,0,10 --target_velocity=0,0,5\n"
     "deadeye intercept --speed=30 --target=40,0,0 --path.speed=4 --waypoints='40,0,3;20,0,3' "
     "--advice\n"
     "deadeye intercept --lateral=25,4 --target=40,0,10 --target_velocity=0,0,5 --scatter=3,1.5"},
    {"trajectory", "", "Where a launched projectile goes.", api::Rpc::kComputeTrajectory,
     "deadeye trajectory --launch_velocity=10,15,0 --interval=0.5\n"
     "deadeye trajectory --launch_velocity=4,10,0 --engine=semi_implicit_euler --time_step=1 "
     "--gravity=0,-0.5"},
    {"throw", "", "Throws that reach a target through bounces.", api::Rpc::kComputeThrow,
     R"(deadeye throw --speed=15 --shooter=0,1.6,0 --target=14,0,3 --radius=0.5 --arrival=at_rest )"
     R"(--restitution=0.4 --friction=0.5 --obstacles='{"plane":{"normal":{"y":1}}}')"},
    {"best-shot", "", "The shot that does the most good, and its chance of a hit.",
     api::Rpc::kComputeBestShot,
     R"(deadeye best-shot --speed=28 --enemies='{"target":{"position":{"x":19},"radius":0.5},)"
     R"("strafe":{"speed":10,"min_turn_time":0.2,"max_turn_time":0.8}}')"},
    {"calibrate", "FILE", "Your engine's step rule, from a CSV log of test shots.",
     api::Rpc::kCalibrateEngine,
     "deadeye calibrate shots.csv --time_step=1/60 --gravity=0,-9.81,0"},
    {"level", "put FILE", "Stores a glTF, GLB, OBJ, PNG or RAW level, and prints its id.",
     api::Rpc::kPutLevel,
     "deadeye level put arena.glb --server=127.0.0.1:50051\n"
     "deadeye level put arena.glb --level_axes=x,z,y --level_scale=100 --gravity=0,0,-980\n"
     "deadeye level put hills.raw --level_cell_size=2 --level_height=600"},
    {"call", "RPC [FILE]", "Any request, from JSON in a file, or in standard input for -.",
     std::nullopt,
     "deadeye call ComputeIntercept request.json --server=127.0.0.1:50051\n"
     R"(echo '{"projectile": {"speed": 20}}' | deadeye call ComputeRange -)"
     "\n"
     "deadeye call ComputeVolley --speed=30 --target_positions='40,0,10;20,5,0'"},
    {"health", "", "Whether a server is serving. It asks 127.0.0.1:50051 unless told.",
     std::nullopt, "deadeye health --server=127.0.0.1:50051"},
    {"info", "", "The version, the limits and the engine presets.", api::Rpc::kGetServerInfo,
     "deadeye info"},
});

}  // namespace deadeye::cli
