#include <openssl/evp.h>

#include <stdexcept>

#include "server/api/sha256.h"

namespace deadeye::api {

struct Sha256::State {
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(),
                                                                  EVP_MD_CTX_free};
};

// It fails only with no memory, and a wrong id would give one caller another's level.
Sha256::Sha256() : state_(std::make_unique<State>()) {
  EVP_MD_CTX* context = state_->context.get();
  if (context == nullptr || EVP_DigestInit_ex(context, EVP_sha256(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL could not start a SHA-256");
  }
}

Sha256::~Sha256() = default;

void Sha256::AddBytes(const void* bytes, size_t size) {
  EVP_DigestUpdate(state_->context.get(), bytes, size);
}

Digest Sha256::Finish() {
  Digest digest{};
  EVP_DigestFinal_ex(state_->context.get(), reinterpret_cast<unsigned char*>(digest.data()),
                     nullptr);
  return digest;
}

}  // namespace deadeye::api
