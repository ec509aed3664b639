#include <mbedtls/sha256.h>

#include "server/api/sha256.h"

namespace deadeye::api {

struct Sha256::State : mbedtls_sha256_context {};

// Mbed TLS's own SHA-256 allocates nothing, and cannot fail.
Sha256::Sha256() : state_(std::make_unique<State>()) {
  mbedtls_sha256_init(state_.get());
  mbedtls_sha256_starts(state_.get(), /*is224=*/0);
}

Sha256::~Sha256() = default;

void Sha256::AddBytes(const void* bytes, size_t size) {
  mbedtls_sha256_update(state_.get(), static_cast<const unsigned char*>(bytes), size);
}

Digest Sha256::Finish() {
  Digest digest{};
  mbedtls_sha256_finish(state_.get(), reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

}  // namespace deadeye::api
