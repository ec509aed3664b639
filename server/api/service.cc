#include "server/api/service.h"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "core/src/flight/engine_presets.h"
#include "core/src/scene/scene_data.h"
#include "core/src/solve/kernel/volley_kernel.h"
#include "server/api/guard.h"
#include "server/api/json.h"
#include "server/api/level_store.h"
#include "server/api/level_upload.h"
#include "server/api/rationing.h"
#include "server/api/requests.h"
#include "server/api/responses.h"
#include "server/api/schema.h"

namespace deadeye::api {
namespace {

// Reading a query and writing its answer, so that a batch of light ones is interrupted too.
constexpr int64_t kStepsPerQuery = 32;

// What a byte of a binary answer costs to write, and then to print as JSON.
constexpr size_t kBytesWrittenPerStep = 16;
constexpr size_t kBytesPrintedPerStep = 8;
constexpr Seconds kTimeToWrite{2e-9};
constexpr Seconds kTimeToCopy{0.5e-9};
constexpr Seconds kTimeToPrint{12e-9};
constexpr size_t kPointBytes = 69;  // Of a trajectory.
constexpr int kFewPoints = 1'024;
constexpr size_t kErrorBytes = 24;  // What printing a query's error costs, in bytes of numbers.

constexpr Seconds kLongestTimeBudget = std::chrono::hours(24 * 365);  // The clock's sums must fit.

absl::Status OutOfTimeError() {
  return absl::DeadlineExceededError("time_budget_seconds: ended before this query was answered");
}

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
  const size_t numbers = 1 + outputs.launch_times + 2 * size_t{outputs.mount_angles} +
                         query.projectile.whole_ticks + query.scatter.has_value();
  return std::max(query.target_positions.size() / 3, query.path_indices.size()) *
         (1 + (3 * vectors + numbers) * sizeof(double));
}

int64_t StepsToIndex(const World& world) {
  constexpr size_t kStepsPerShape = 24;  // Or per triangle, or per point of a hull.
  constexpr size_t kHeightsPerStep = 4;
  size_t steps = 0;
  for (const Obstacle& obstacle : world.obstacles) {
    size_t shapes = 1;
    if (const auto* mesh = std::get_if<Mesh>(&obstacle.shape)) shapes += mesh->indices.size() / 3;
    if (const auto* hull = std::get_if<Convex>(&obstacle.shape)) shapes += hull->points.size();
    if (const auto* field = std::get_if<HeightField>(&obstacle.shape)) {
      steps += field->heights.size() / kHeightsPerStep;
    }
    steps += shapes * kStepsPerShape;
  }
  return static_cast<int64_t>(steps);
}

// One call, or one message of a stream, from its bytes to its reply.
class Exchange {
 public:
  Exchange(const Service& service, Encoding encoding, Budget::Interrupt interrupt,
           Progress* progress)
      : limits_(service.limits()),
        levels_(service.levels()),
        encoding_(encoding),
        interrupt_(std::move(interrupt)),
        progress_(progress != nullptr ? *progress : own_progress_.emplace()),
        whole_budget_(WorkLimitsOf(limits_), interrupt_) {}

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
      case Rpc::kComputeThrow:
        return Handle<ThrowRequest>(wire);
      case Rpc::kComputeBestShot:
        return Handle<BestShotRequest>(wire);
      case Rpc::kComputeBatch:
        return Handle<BatchRequest>(wire);
      case Rpc::kCalibrateEngine:
        return Handle<CalibrationRequest>(wire);
      case Rpc::kGetServerInfo:
        return Handle<ServerInfoRequest>(wire);
      case Rpc::kStreamBatches:
      case Rpc::kPutLevel:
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
    std::optional<StreamState> changed;
    if (request.world) {
      absl::StatusOr<StreamState> made = WithoutLevel(*std::move(request.world));
      if (!made.ok()) return made.status();
      changed = *std::move(made);
      // The message's size stands for the names that it ignores.
      changed->bytes =
          std::ssize(wire) + static_cast<int64_t>(changed->scene.data().obstacles().bytes());
    }
    const StreamState& state = changed ? *changed : stream;
    shared_level_id_ = state.level_id;
    status = OnLevel(state, [&](const Scene& scene) { return AnswerAll(scene, request); });
    if (status.ok()) status = Respond(TickEnd{.tick_id = request.tick_id});
    if (status.ok() && changed) stream = *std::move(changed);
    return status;
  }

  absl::Status PayToPrint() {
    whole_budget_ = Budget({.steps_per_call = std::numeric_limits<int64_t>::max()}, interrupt_);
    whole_budget_.Spend(static_cast<int64_t>(wire_.size() / kBytesPrintedPerStep));
    return whole_budget_.status();
  }

  Reply Finish() && { return {std::move(wire_).Finish(), shots_}; }

 private:
  // One handler for each RPC.

  absl::StatusOr<RangeResult> Compute(const Scene& scene, const RangeRequest& request) {
    auto result = ComputeRange(scene, request, budget_);
    if (result.ok()) Count(result->outcome);
    return result;
  }

  absl::StatusOr<FiringSolutionResult> Compute(const Scene& scene,
                                               const FiringSolutionRequest& request) {
    auto result = ComputeFiringSolution(scene, request, budget_);
    if (!result.ok()) return result.status();
    Count(result->outcome);
    return FiringSolutionResult{*std::move(result)};
  }

  absl::StatusOr<AimResult> Compute(const Scene& scene, const InterceptRequest& request) {
    auto result = ComputeIntercept(scene, request, budget_);
    if (result.ok()) Count(result->outcome);
    return result;
  }

  absl::StatusOr<VolleyResult> Compute(const Scene& scene, const VolleyRequest& request) {
    const size_t bytes = LeastResponseBytes(request);
    too_large_ = CheckResponseSize(wire_.size() + bytes, limits_);
    if (!too_large_.ok()) return too_large_;
    if (absl::Status paid = PayToWrite(bytes); !paid.ok()) return paid;
    wire_.Reserve(bytes);
    auto result = ComputeVolley(scene, request, budget_);
    if (result.ok()) Count(result->outcomes);
    return result;
  }

  absl::StatusOr<TrajectoryResult> Compute(const Scene& scene, const TrajectoryRequest& request) {
    auto result = Fly(scene, request);
    if (!result.ok()) return result;
    const size_t points = result->points.size() + 2 * result->contacts.size();
    if (absl::Status paid = PayToWrite(points * kPointBytes); !paid.ok()) return paid;
    return result;
  }

  absl::StatusOr<ThrowResult> Compute(const Scene& scene, const ThrowRequest& request) {
    auto result = ComputeThrow(scene, request, budget_);
    if (result.ok()) Count(result->outcome);
    return result;
  }

  absl::StatusOr<BestShotResult> Compute(const Scene& scene, const BestShotRequest& request) {
    auto result = ComputeBestShot(scene, request, budget_);
    if (result.ok()) Count(result->outcome);
    return result;
  }

  // Points at an interval cost the core no steps, and only flying tells how many there are. So a
  // few are tried first, and all that there may be are paid for before they are made.
  absl::StatusOr<TrajectoryResult> Fly(const Scene& scene, const TrajectoryRequest& request) {
    WorkLimits few = budget_->limits();
    if (request.interval && few.trajectory_points > kFewPoints) {
      few.trajectory_points = kFewPoints;
      int64_t paid = 0;
      Budget trial(few, [this, &paid](int64_t steps) {
        budget_->Spend(steps - std::exchange(paid, steps));
        return budget_->status();
      });
      auto result = ComputeTrajectory(scene, request, &trial);
      budget_->Spend(trial.spent() - paid);
      if (!absl::IsInvalidArgument(result.status())) return result;
      budget_->Spend(budget_->limits().trajectory_points);
      if (!budget_->status().ok()) return budget_->status();
    }
    return ComputeTrajectory(scene, request, budget_);
  }

  template <typename Request>
  absl::Status Serve(Request& request) {
    return InScene(request.world, DefaultScene(), [&](const Scene& scene) {
      const auto result = Compute(scene, request);
      return result.ok() ? Respond(*result) : result.status();
    });
  }

  absl::Status Serve(BatchRequest& request) {
    if (request.world) shared_level_id_ = request.world->level_id;
    return InScene(request.world, DefaultScene(),
                   [&](const Scene& scene) { return AnswerAll(scene, request); });
  }

  absl::Status Serve(CalibrationRequest& request) {
    auto result = CalibrateEngine(request, budget_);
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

  absl::Status AnswerAll(const Scene& shared, const BatchRequest& batch) {
    const std::span<const std::string_view> queries = batch.queries;
    if (batch.time_budget_seconds) {
      const Seconds time = std::min(Seconds(*batch.time_budget_seconds), kLongestTimeBudget);
      progress_.deadline = progress_.start + std::chrono::duration_cast<Clock::duration>(time);
      return AnswerInShares(shared, queries, 0, progress_);
    }
    for (size_t i = 0; i < queries.size(); ++i) {
      const int64_t steps_before = budget_->spent();
      if (absl::Status size = AnswerOne(shared, queries[i], i); !size.ok()) return size;
      if (budget_->status().ok()) continue;
      // Too much work in all fails the call. A query that took most of it fails alone.
      if (budget_->spent() < limits_.max_steps_per_call || 2 * steps_before > budget_->spent()) {
        return budget_->status();
      }
      WriteAnswer(budget_->status(), wire_).IgnoreError();
      Progress rest{.shots = shots_};
      return AnswerInShares(shared, queries, i + 1, rest);
    }
    return absl::OkStatus();
  }

  // Appends a query's answer or its own error, or nothing if the budget runs out. It fails only for
  // what no one query is to blame for.
  absl::Status AnswerOne(const Scene& shared, std::string_view wire, size_t index) {
    const size_t start = wire_.size();
    budget_->Spend(kStepsPerQuery);
    budget_->NextShot();
    Query query;
    absl::Status status = ReadQuery(wire, index, limits_, query);
    if (status.ok()) {
      status = std::visit([&](auto& request) { return Answer(shared, request); }, query);
    }
    if (!status.ok()) WriteAnswer(status, wire_).IgnoreError();  // It holds no double.
    if (!budget_->status().ok()) wire_.Truncate(start);
    return too_large_.ok() ? CheckResponseSize(wire_.size(), limits_) : too_large_;
  }

  // Appends the answers from `first` on. They are made in any order, and gathered in `made`.
  absl::Status AnswerInShares(const Scene& shared, std::span<const std::string_view> queries,
                              size_t first, Progress& made) {
    const size_t start = wire_.size();
    made.answers.resize(queries.size());
    std::vector<Unanswered> pending;
    for (size_t i = first; i < queries.size(); ++i) {
      if (made.answers[i].empty()) pending.push_back({.index = i});
      wire_.Append(made.answers[i]);  // For the limit on the response's size.
    }
    unanswered_ = pending.size();
    const auto left = Ration(
        std::move(pending), WorkLimitsOf(limits_), interrupt_, [this] { return TimeLeft(); },
        [&](size_t index, Budget& share) {
          budget_ = &share;
          shots_ = made.shots;
          const size_t before = wire_.size();
          absl::Status size = AnswerOne(shared, queries[index], index);
          if (size.ok() && share.status().ok()) {
            made.answers[index] = wire_.bytes().substr(before);
            made.shots = shots_;
            --unanswered_;
          }
          return size;
        });
    budget_ = &whole_budget_;
    if (!left.ok()) return left.status();

    shots_ = made.shots;
    const absl::Status late = OutOfTimeError();
    const absl::Status heavy = absl::ResourceExhaustedError(
        absl::StrCat("the query needs more than its share of ", limits_.max_steps_per_call,
                     " steps of work (max_steps_per_call)"));
    wire_.Truncate(start);
    auto unanswered = left->begin();
    for (const std::string& answer : std::span(made.answers).subspan(first)) {
      wire_.Append(answer);
      if (!answer.empty()) continue;
      WriteAnswer((unanswered++)->out_of_steps ? heavy : late, wire_).IgnoreError();
    }
    return CheckResponseSize(wire_.size(), limits_);
  }

  // Until work must stop, for the reply to be ready at the end of the time budget.
  Seconds TimeLeft(size_t more_bytes = 0) const {
    if (!progress_.deadline) return kLongestTimeBudget;
    const size_t bytes = wire_.size() + more_bytes + unanswered_ * kErrorBytes;
    return *progress_.deadline - Clock::now() -
           static_cast<double>(bytes) * (encoding_ == Encoding::kJson ? kTimeToPrint : kTimeToCopy);
  }

  // Writing cannot be interrupted, so it is paid for first.
  absl::Status PayToWrite(size_t bytes) {
    budget_->Spend(static_cast<int64_t>(bytes / kBytesWrittenPerStep));
    if (TimeLeft(bytes) < static_cast<double>(bytes) * kTimeToWrite) return OutOfTimeError();
    return budget_->status();
  }

  template <typename Request>
  absl::Status Answer(const Scene& shared, Request& request) {
    const bool hides = request.world &&
                       (!shared.data().own_obstacles().empty() ||
                        (!shared_level_id_.empty() && request.world->level_id != shared_level_id_));
    return InScene(request.world, shared, [&](const Scene& scene) {
      auto result = Compute(scene, request);
      if (result.ok() && hides) {
        result->warnings.emplace_back(
            "world: takes the place of the batch's, whose obstacles this query does not meet");
      }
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

  absl::StatusOr<StreamState> WithoutLevel(WorldRequest world) {
    // Indexing cannot be interrupted, so it is paid for first.
    budget_->Spend(StepsToIndex(world));
    if (!budget_->status().ok()) return budget_->status();
    std::string level_id = std::move(world.level_id);
    absl::StatusOr<Scene> scene = Scene::Create(std::move(world));
    if (!scene.ok()) return scene.status();
    return StreamState{*std::move(scene), std::move(level_id)};
  }

  template <typename Work>
  absl::Status OnLevel(const StreamState& world, Work work) {
    if (world.level_id.empty()) return work(world.scene);
    const absl::StatusOr<Level> level = levels_.Find(world.level_id);
    if (!level.ok()) return level.status();
    const absl::StatusOr<Scene> scene = world.scene.On(*level);
    return scene.ok() ? work(*scene) : scene.status();
  }

  // Does `work` in a new scene made of `world`, or without one in `fallback`.
  template <typename Work>
  absl::Status InScene(std::optional<WorldRequest>& world, const Scene& fallback, Work work) {
    if (!world) return work(fallback);
    const absl::StatusOr<StreamState> made = WithoutLevel(*std::move(world));
    return made.ok() ? OnLevel(*made, work) : made.status();
  }

  void Count(Outcome outcome) { ++shots_[static_cast<size_t>(outcome)]; }

  // Counts in the eight bytes of a register: counters in memory would each wait for the last.
  void Count(std::span<const Outcome> outcomes) {
    static_assert(static_cast<size_t>(Outcome::kMiss) == sizeof(uint64_t), "The last of a row's");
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
  LevelStore& levels_;
  std::string shared_level_id_;  // Of a batch's or a tick's world.
  const Encoding encoding_;
  const Budget::Interrupt interrupt_;
  std::optional<Progress> own_progress_;
  Progress& progress_;
  Budget whole_budget_;
  Budget* budget_ = &whole_budget_;  // Or the share of the query in hand.
  size_t unanswered_ = 0;            // Of the queries that are being rationed.
  WireWriter wire_;
  absl::Status too_large_;  // Known before the response is written.
  decltype(Reply::shots) shots_{};
};

absl::StatusOr<Reply> PutWholeLevel(const Service& service, Encoding encoding,
                                    std::string_view request, const Progress* progress) {
  constexpr Rpc kRpc = Rpc::kPutLevel;
  LevelUpload upload;
  std::vector<JsonWarning> warnings;
  absl::Status status;
  if (encoding == Encoding::kBinary) {
    status = service.AddToLevel(upload, request);
  } else {
    UploadRoom room;
    const Limits limits = LimitsOf(kRpc, service.limits());
    status = service.Reserve(room, LikelyWireBytes(request, limits));
    if (!status.ok()) return status;
    const auto wire = RequestFromJson(kRpc, request, limits, &warnings);
    if (progress != nullptr && progress->on_level_read) progress->on_level_read();
    status = wire.ok() ? service.AddToLevel(upload, *wire) : wire.status();
  }
  if (!status.ok()) return status;
  absl::StatusOr<Reply> reply = service.FinishLevel(upload);
  if (reply.ok() && encoding == Encoding::kJson) {
    AddWarnings(kRpc, std::move(warnings), reply->body);
    reply->body = ResponseToJson(kRpc, reply->body, /*indent=*/false);
  }
  return reply;
}

}  // namespace

Service::Service(Limits limits)
    : limits_(limits), levels_(std::make_shared<LevelStore>(limits.max_level_bytes)) {
  // Descriptors are built on first use, which no caller should wait for.
  for (int rpc = 0; rpc < kRpcCount; ++rpc) RequestType(static_cast<Rpc>(rpc));
}

absl::StatusOr<Reply> Service::Call(Rpc rpc, Encoding encoding, std::string_view request,
                                    const Budget::Interrupt& interrupt, Progress* progress) const {
  if (rpc == Rpc::kPutLevel) return PutWholeLevel(*this, encoding, request, progress);
  Exchange exchange(*this, encoding, interrupt ? Budget::Interrupt(std::cref(interrupt)) : nullptr,
                    progress);
  if (encoding == Encoding::kBinary) {
    if (absl::Status status = exchange.Unary(rpc, request); !status.ok()) return status;
    return std::move(exchange).Finish();
  }
  std::vector<JsonWarning> warnings;
  const absl::StatusOr<std::string> wire = RequestFromJson(rpc, request, limits_, &warnings);
  absl::Status status = wire.ok() ? exchange.Unary(rpc, *wire) : wire.status();
  if (status.ok()) status = exchange.PayToPrint();
  if (!status.ok()) return status;
  Reply reply = std::move(exchange).Finish();
  AddWarnings(rpc, std::move(warnings), reply.body);
  reply.body = ResponseToJson(rpc, reply.body, /*indent=*/false);
  return reply;
}

absl::StatusOr<Reply> Service::Continue(StreamState& stream, std::string_view request,
                                        const Budget::Interrupt& interrupt,
                                        Progress* progress) const {
  absl::Status interrupted;
  const auto watched = [&](int64_t steps) {
    if (interrupt) interrupted = interrupt(steps);
    return interrupted;
  };
  Exchange exchange(*this, Encoding::kBinary, watched, progress);
  const absl::Status status = exchange.Tick(stream, request);
  if (status.ok()) return std::move(exchange).Finish();
  if (!interrupted.ok()) return interrupted;

  return RefuseTick(request, status);
}

absl::Status Service::AddToLevel(LevelUpload& upload, std::string_view request) const {
  return upload.Add(request, limits_, levels_);
}

absl::StatusOr<Reply> Service::FinishLevel(LevelUpload& upload) const {
  const absl::StatusOr<LevelStore::Stored> stored = upload.Finish(levels_);
  if (!stored.ok()) return stored.status();
  WireWriter wire;
  WriteResponse(*stored, wire).IgnoreError();  // It holds no double.
  if (absl::Status size = CheckResponseSize(wire.size(), limits_); !size.ok()) return size;
  return Reply{.body = std::move(wire).Finish()};
}

absl::Status Service::Reserve(UploadRoom& room, int64_t bytes) const {
  return room.Grow(levels_, bytes);
}

Reply RefuseTick(std::string_view request, const absl::Status& status) {
  WireWriter refusal;
  // It holds no double.
  WriteResponse(TickEnd{status, FindTickId(request)}, refusal).IgnoreError();
  return {.body = std::move(refusal).Finish(), .refusal = status};
}

}  // namespace deadeye::api
