// Which RPC takes each request, and what comes back.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "deadeye/v1/aim.pb.h"          // IWYU pragma: export
#include "deadeye/v1/batch.pb.h"        // IWYU pragma: export
#include "deadeye/v1/best_shot.pb.h"    // IWYU pragma: export
#include "deadeye/v1/calibration.pb.h"  // IWYU pragma: export
#include "deadeye/v1/level.pb.h"        // IWYU pragma: export
#include "deadeye/v1/range.pb.h"        // IWYU pragma: export
#include "deadeye/v1/server_info.pb.h"  // IWYU pragma: export
#include "deadeye/v1/throws.pb.h"       // IWYU pragma: export
#include "deadeye/v1/trajectory.pb.h"   // IWYU pragma: export
#include "deadeye/v1/volley.pb.h"       // IWYU pragma: export

namespace deadeye {
namespace internal {

template <typename Request>
struct UnaryRpc;

#define DEADEYE_UNARY_RPC(name)                      \
  template <>                                        \
  struct UnaryRpc<v1::name##Request> {               \
    using Response = v1::name##Response;             \
    static constexpr std::string_view kName = #name; \
  }
DEADEYE_UNARY_RPC(ComputeRange);
DEADEYE_UNARY_RPC(ComputeFiringSolution);
DEADEYE_UNARY_RPC(ComputeIntercept);
DEADEYE_UNARY_RPC(ComputeVolley);
DEADEYE_UNARY_RPC(ComputeTrajectory);
DEADEYE_UNARY_RPC(ComputeThrow);
DEADEYE_UNARY_RPC(ComputeBestShot);
DEADEYE_UNARY_RPC(ComputeBatch);
DEADEYE_UNARY_RPC(CalibrateEngine);
DEADEYE_UNARY_RPC(GetServerInfo);
#undef DEADEYE_UNARY_RPC

template <typename Response>
absl::StatusOr<Response> ParseResponse(const absl::StatusOr<std::string>& bytes) {
  if (!bytes.ok()) return bytes.status();
  Response response;
  if (!response.ParseFromString(*bytes)) return absl::InternalError("the response is malformed");
  return response;
}

}  // namespace internal

// For example, v1::ComputeRangeResponse for v1::ComputeRangeRequest.
template <typename Request>
using ResponseTo = typename internal::UnaryRpc<Request>::Response;

}  // namespace deadeye
