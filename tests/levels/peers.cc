#include "tests/levels/peers.h"

#include <btBulletCollisionCommon.h>
#include <embree3/rtcore.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "tests/core/geometry/shapes.h"

namespace deadeye::bench {
namespace {

// Every triangle whose box is near, by searches on its distance, which is convex along a chord.
class BruteForcePeer final : public Peer {
 public:
  explicit BruteForcePeer(const Mesh& mesh) {
    for (size_t i = 0; i < mesh.indices.size(); i += 3) {
      const auto& [a, b, c] = triangles_.emplace_back(std::array{
          shapes::VertexOf(mesh, i), shapes::VertexOf(mesh, i + 1), shapes::VertexOf(mesh, i + 2)});
      const Vec3 low{std::min({a.x, b.x, c.x}), std::min({a.y, b.y, c.y}),
                     std::min({a.z, b.z, c.z})};
      const Vec3 high{std::max({a.x, b.x, c.x}), std::max({a.y, b.y, c.y}),
                      std::max({a.z, b.z, c.z})};
      boxes_.push_back({(low + high) / 2, (high - low) / 2});
    }
  }

 private:
  static constexpr double kTouch = 1e-10;
  static constexpr double kNeighbourhood = 5;

  bool IsNear(size_t triangle, Vec3 point, double reach) const {
    const auto& [middle, half] = boxes_[triangle];
    return std::max({std::abs(point.x - middle.x) - half.x, std::abs(point.y - middle.y) - half.y,
                     std::abs(point.z - middle.z) - half.z}) <= reach;
  }

  std::optional<double> Cast(Vec3 from, Vec3 to, double radius) const override {
    const Vec3 middle = (from + to) / 2;
    const double length = Distance(from, to);
    const double reach = length / 2 + radius + kTouch;
    if (!(Distance(middle, centre_) + reach <= kNeighbourhood)) {
      centre_ = middle;
      near_.clear();
      for (size_t i = 0; i < boxes_.size(); ++i) {
        if (IsNear(i, centre_, kNeighbourhood + reach)) near_.push_back(i);
      }
    }
    std::optional<double> first;
    for (const size_t i : near_) {
      if (!IsNear(i, middle, reach)) continue;
      const auto gap = [&, &corners = triangles_[i]](double share) {
        return shapes::ToTriangle(Lerp(from, to, share), corners[0], corners[1], corners[2]) -
               radius;
      };
      double low = 0;
      double high = 1;
      while (high - low > 1e-12 && gap(low) > kTouch &&
             gap(low) <= (high - low) * length + kTouch) {
        const double third = (high - low) / 3;
        gap(low + third) < gap(high - third) ? high -= third : low += third;
      }
      if (gap(low) > kTouch) continue;
      for (high = std::exchange(low, 0); high - low > 1e-12;) {
        (gap((low + high) / 2) > kTouch ? low : high) = (low + high) / 2;
      }
      first = std::min(high, first.value_or(1));
    }
    return first;
  }

  std::vector<std::array<Vec3, 3>> triangles_;
  std::vector<std::array<Vec3, 2>> boxes_;
  mutable Vec3 centre_{HUGE_VAL, 0, 0};
  mutable std::vector<size_t> near_;
};

btVector3 ToBullet(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

class BulletPeer final : public Peer {
 public:
  explicit BulletPeer(const Mesh& mesh)
      : vertices_(mesh.vertices.begin(), mesh.vertices.end()),
        indices_(mesh.indices),
        arrays_(static_cast<int>(indices_.size() / 3), indices_.data(), 3 * sizeof(int32_t),
                static_cast<int>(vertices_.size() / 3), vertices_.data(), 3 * sizeof(float)),
        shape_(&arrays_, /*useQuantizedAabbCompression=*/true) {
    object_.setCollisionShape(&shape_);
  }

 private:
  std::optional<double> Cast(Vec3 from, Vec3 to, double radius) const override {
    const btSphereShape ball(static_cast<float>(radius));
    btCollisionWorld::ClosestConvexResultCallback result(ToBullet(from), ToBullet(to));
    btCollisionWorld::objectQuerySingle(&ball,
                                        btTransform(btMatrix3x3::getIdentity(), ToBullet(from)),
                                        btTransform(btMatrix3x3::getIdentity(), ToBullet(to)),
                                        &object_, &shape_, btTransform::getIdentity(), result, 0);
    return result.hasHit() ? std::optional<double>(result.m_closestHitFraction) : std::nullopt;
  }

  std::vector<float> vertices_;
  std::vector<int32_t> indices_;
  btTriangleIndexVertexArray arrays_;
  btBvhTriangleMeshShape shape_;
  mutable btCollisionObject object_;
};

class EmbreePeer final : public Peer {
 public:
  explicit EmbreePeer(const Mesh& mesh) {
    static RTCDevice device = rtcNewDevice("threads=1");
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    std::ranges::copy(mesh.vertices, static_cast<float*>(rtcSetNewGeometryBuffer(
                                         geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                         3 * sizeof(float), mesh.vertices.size() / 3)));
    std::ranges::copy(mesh.indices, static_cast<int32_t*>(rtcSetNewGeometryBuffer(
                                        geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                        3 * sizeof(int32_t), mesh.indices.size() / 3)));
    rtcCommitGeometry(geometry);
    scene_ = rtcNewScene(device);
    rtcAttachGeometry(scene_, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene_);
  }
  EmbreePeer(const EmbreePeer&) = delete;
  EmbreePeer& operator=(const EmbreePeer&) = delete;
  ~EmbreePeer() override { rtcReleaseScene(scene_); }

 private:
  std::optional<double> Cast(Vec3 from, Vec3 to, double /*radius*/) const override {
    const btVector3 start = ToBullet(from);
    const btVector3 way = ToBullet(to) - start;
    RTCRayHit ray{.ray = {start.x(), start.y(), start.z(), 0, way.x(), way.y(), way.z(), 0, 1, ~0U},
                  .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene_, &context, &ray);
    if (ray.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
    return ray.ray.tfar;
  }

  RTCScene scene_;
};

}  // namespace

std::optional<double> Peer::FirstContact(const TickedArc& arc, double radius) const {
  auto [position, velocity] = arc.launch;
  for (int tick = 0; tick * kTick < arc.duration; ++tick) {
    const double step = std::min(kTick, arc.duration - tick * kTick);
    velocity += kGravity * kTick;
    const Vec3 next = position + velocity * step;
    if (const auto share = Cast(position, next, radius)) return tick * kTick + *share * step;
    position = next;
  }
  return std::nullopt;
}

std::unique_ptr<Peer> BruteForce(const Mesh& mesh) {
  return std::make_unique<BruteForcePeer>(mesh);
}
std::unique_ptr<Peer> Bullet(const Mesh& mesh) { return std::make_unique<BulletPeer>(mesh); }
std::unique_ptr<Peer> Embree(const Mesh& mesh) { return std::make_unique<EmbreePeer>(mesh); }

}  // namespace deadeye::bench
