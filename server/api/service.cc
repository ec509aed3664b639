#include "server/api/service.h"

#include <algorithm>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>

#include "core/src/flight/engine_presets.h"
#include "core/src/solve/kernel/volley_kernel.h"
#include "server/api/guard.h"
#include "server/api/json.h"
#include "server/api/requests.h"
#include "server/api/responses.h"
#include "server/api/schema.h"

namespace deadeye::api {
namespace {

// Reading a query and writing its answer, so that a batch of light ones is interrupted too.
constexpr int64_t kStepsPerQuery = 32;

const Scene& DefaultScene() {
  static const Scene scene;
  return scene;
}

WorkLimits WorkLimitsOf(const Limits& limits) {
  return {.steps_per_shot = limits.max_steps_per_shot,
          .steps_per_call = limits.max_steps_per_call,
          .trajectory_points = static_cast<int>(
              std::min<int64_t>(limits.max_trajectory_points, std::numeric_limits<int>::max()))};
}

// The columns that are sure to be in a volley's response.
size_t LeastResponseBytes(const VolleyQuery& query) {
  const VolleyOutputs& outputs = query.outputs;
  const size_t vectors = 1 + outputs.launch_positions + outputs.aim_directions +
                         outputs.impact_positions + query.projectile.bounce.has_value();
  const size_t numbers =
      1 + outputs.launch_times + query.projectile.whole_ticks + query.scatter.has_value();
  return query.target_positions.size() / 3 * (1 + (3 * vectors + numbers) * sizeof(double));
}

// One call, or one message of a stream, from its bytes to its reply.
class Exchange {
 public:
  Exchange(const Limits& limits, Budget::Interrupt interrupt)
      : limits_(limits), budget_(WorkLimitsOf(limits), std::move(interrupt)) {}

  absl::Status Unary(Rpc rpc, std::string_view wire) {
    if (absl::Status totals = CheckTotals(rpc, wire, limits_); !totals.ok()) return totals;
    switch (rpc) {
      case Rpc::kComputeRange:
        return Handle<RangeRequest>(wire);
      case Rpc::kComputeFiringSolution:
        return Handle<FiringSolutionRequest>(wire);
      case Rpc::kComputeIntercept:
        return Handle<InterceptRequest>(wire);
      case Rpc::kComputeVolley:
        return Handle<VolleyRequest>(wire);
      case Rpc::kComputeTrajectory:
        return Handle<TrajectoryRequest>(wire);
      case Rpc::kComputeBatch:
        return Handle<BatchRequest>(wire);
      case Rpc::kCalibrateEngine:
        return Handle<CalibrationRequest>(wire);
      case Rpc::kGetServerInfo:
        return Handle<ServerInfoRequest>(wire);
      case Rpc::kStreamBatches:
        break;
    }
    return absl::UnimplementedError(
        "StreamBatches is a gRPC stream; for one batch, call ComputeBatch");
  }

  absl::Status Tick(StreamState& stream, std::string_view wire) {
    TickRequest request;
    absl::Status status = CheckTotals(Rpc::kStreamBatches, wire, limits_);
    if (status.ok()) status = ReadRequest(wire, limits_, request);
    if (!status.ok()) return status;
    return InScene(request.world, stream.scene, [&](auto&& scene) {
      absl::Status done = AnswerAll(scene, request.queries);
      if (done.ok()) done = Respond(TickEnd{.tick_id = request.tick_id});
      if constexpr (std::is_rvalue_reference_v<decltype(scene)>) {
        if (done.ok()) stream.scene = std::forward<decltype(scene)>(scene);
      }
      return done;
    });
  }

  Reply Finish() && { return {std::move(wire_).Finish(), shots_}; }

 private:
  // One handler for each RPC.

  absl::StatusOr<RangeResult> Compute(const Scene& scene, const RangeRequest& request) {
    auto result = ComputeRange(scene, request, &budget_);
    if (result.ok()) Count(result->outcome);
    return result;
  }

  absl::StatusOr<FiringSolutionResult> Compute(const Scene& scene,
                                               const FiringSolutionRequest& request) {
    auto result = ComputeFiringSolution(scene, request, &budget_);
    if (!result.ok()) return result.status();
    Count(result->outcome);
    return FiringSolutionResult{*std::move(result)};
  }

  absl::StatusOr<AimResult> Compute(const Scene& scene, const InterceptRequest& request) {
    auto result = ComputeIntercept(scene, request, &budget_);
    if (result.ok()) Count(result->outcome);
    return result;
  }

  absl::StatusOr<VolleyResult> Compute(const Scene& scene, const VolleyRequest& request) {
    const size_t bytes = LeastResponseBytes(request);
    too_large_ = CheckResponseSize(wire_.size() + bytes, limits_);
    if (!too_large_.ok()) return too_large_;
    wire_.Reserve(bytes);
    auto result = ComputeVolley(scene, request, &budget_);
    if (result.ok()) Count(result->outcomes);
    return result;
  }

  absl::StatusOr<TrajectoryResult> Compute(const Scene& scene, const TrajectoryRequest& request) {
    return ComputeTrajectory(scene, request, &budget_);
  }

  template <typename Request>
  absl::Status Serve(Request& request) {
    return InScene(request.world, DefaultScene(), [&](const Scene& scene) {
      const auto result = Compute(scene, request);
      return result.ok() ? Respond(*result) : result.status();
    });
  }

  absl::Status Serve(BatchRequest& request) {
    return InScene(request.world, DefaultScene(),
                   [&](const Scene& scene) { return AnswerAll(scene, request.queries); });
  }

  absl::Status Serve(CalibrationRequest& request) {
    auto result = CalibrateEngine(request, &budget_);
    if (!result.ok()) return result.status();
    CalibrationResponse response{*std::move(result)};
    if (response.step_rule) {
      response.world = World{.gravity = request.gravity,
                             .engine = Engine::kCustom,
                             .time_step = request.time_step,
                             .step_rule = response.step_rule,
                             .first_step_rule = response.first_step_rule};
    }
    return Respond(response);
  }

  absl::Status Serve(ServerInfoRequest& /*request*/) {
    ServerInfo info{.version = DEADEYE_VERSION, .simd_target = std::string(SimdTarget())};
    for (const LimitInfo& limit : kLimitTable) {
      info.limits.push_back({std::string(limit.name), limits_.*limit.member});
    }
    for (const EnginePreset& preset : EnginePresets()) info.engines.push_back(preset.Defaults());
    return Respond(info);
  }

  absl::Status AnswerAll(const Scene& shared, std::span<const std::string_view> queries) {
    for (size_t i = 0; i < queries.size(); ++i) {
      budget_.Spend(kStepsPerQuery);
      budget_.NextShot();
      Query query;
      absl::Status status = ReadQuery(queries[i], i, limits_, query);
      if (status.ok()) {
        status = std::visit([&](auto& request) { return Answer(shared, request); }, query);
      }
      if (!status.ok()) WriteAnswer(status, wire_).IgnoreError();  // It holds no double.

      // What no one query is to blame for fails the call.
      status = budget_.status();
      status.Update(too_large_);
      status.Update(CheckResponseSize(wire_.size(), limits_));
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

  template <typename Request>
  absl::Status Answer(const Scene& shared, Request& request) {
    return InScene(request.world, shared, [&](const Scene& scene) {
      const auto result = Compute(scene, request);
      return result.ok() ? WriteAnswer(*result, wire_) : result.status();
    });
  }
  static absl::Status Answer(const Scene& /*shared*/, std::monostate& /*empty*/) {
    return absl::InternalError("ReadQuery let an empty query through");
  }

  template <typename Request>
  absl::Status Handle(std::string_view wire) {
    Request request;
    absl::Status status = ReadRequest(wire, limits_, request);
    return status.ok() ? Serve(request) : status;
  }

  template <typename Response>
  absl::Status Respond(const Response& response) {
    absl::Status status = WriteResponse(response, wire_);
    return status.ok() ? CheckResponseSize(wire_.size(), limits_) : status;
  }

  // Does `work` in a new scene made of `world`, or without one in `fallback`.
  template <typename Work>
  static absl::Status InScene(std::optional<World>& world, const Scene& fallback, Work work) {
    if (!world) return work(fallback);
    absl::StatusOr<Scene> scene = Scene::Create(*std::move(world));
    return scene.ok() ? work(*std::move(scene)) : scene.status();
  }

  void Count(Outcome outcome) { ++shots_[static_cast<size_t>(outcome)]; }

  // Counts in the eight bytes of a register: counters in memory would each wait for the last.
  void Count(std::span<const Outcome> outcomes) {
    static_assert(std::tuple_size_v<decltype(shots_)> == 1 + sizeof(uint64_t));
    while (!outcomes.empty()) {
      const size_t size = std::min<size_t>(outcomes.size(), 255);
      uint64_t counts = 0;
      for (const Outcome outcome : outcomes.first(size)) {
        counts += uint64_t{1} << 8 * (static_cast<int>(outcome) - 1);
      }
      for (size_t i = 1; counts != 0; ++i, counts >>= 8) shots_[i] += static_cast<uint8_t>(counts);
      outcomes = outcomes.subspan(size);
    }
  }

  const Limits& limits_;
  Budget budget_;
  WireWriter wire_;
  absl::Status too_large_;  // Known before the response is written.
  decltype(Reply::shots) shots_{};
};

}  // namespace

Service::Service(Limits limits) : limits_(limits) {
  // Descriptors are built on first use, which no caller should wait for.
  for (int rpc = 0; rpc < kRpcCount; ++rpc) RequestType(static_cast<Rpc>(rpc));
}

absl::StatusOr<Reply> Service::Call(Rpc rpc, Encoding encoding, std::string_view request,
                                    const Budget::Interrupt& interrupt) const {
  if (encoding == Encoding::kJson) {
    const absl::StatusOr<std::string> wire = RequestFromJson(rpc, request, limits_);
    if (!wire.ok()) return wire.status();
    absl::StatusOr<Reply> reply = Call(rpc, Encoding::kBinary, *wire, interrupt);
    if (reply.ok()) reply->body = ResponseToJson(rpc, reply->body, /*indent=*/false);
    return reply;
  }
  Exchange exchange(limits_, interrupt ? Budget::Interrupt(std::cref(interrupt)) : nullptr);
  if (absl::Status status = exchange.Unary(rpc, request); !status.ok()) return status;
  return std::move(exchange).Finish();
}

absl::StatusOr<Reply> Service::Continue(StreamState& stream, std::string_view request,
                                        const Budget::Interrupt& interrupt) const {
  absl::Status interrupted;
  Exchange exchange(limits_, [&](int64_t steps) {
    if (interrupt) interrupted = interrupt(steps);
    return interrupted;
  });
  const absl::Status status = exchange.Tick(stream, request);
  if (status.ok()) return std::move(exchange).Finish();
  if (!interrupted.ok()) return interrupted;

  WireWriter refusal;
  WriteResponse(TickEnd{status, FindTickId(request)}, refusal)
      .IgnoreError();  // It holds no double.
  return Reply{.body = std::move(refusal).Finish(), .refusal = status};
}

}  // namespace deadeye::api
