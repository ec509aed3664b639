// A level's id: a hash of its content, whatever messages and patches brought it about.
#pragma once

#include <string>

#include "deadeye/core/aim/level.h"
#include "deadeye/core/aim/world.h"
#include "server/api/sha256.h"

namespace deadeye::api {

// Of the world's obstacles but for their heights, and of what it ignores, on top of the digest of
// the level under it. With no such level, `under` is zeros.
Digest DigestOfShapes(const World& world, const Digest& under);

// It hashes only the heights that no earlier level has. Call it before the level is shared.
std::string LevelId(const Level& level, const Digest& shapes);

}  // namespace deadeye::api
