#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/runtime/options.h"

struct ssl_ctx_st;

namespace deadeye::server {

// The server's identity and whom it trusts, in the form that each transport needs.
struct Tls {
  std::string certificate_pem;
  std::string key_pem;
  std::string client_ca_pem;  // Empty: clients need no certificate.
  std::shared_ptr<ssl_ctx_st> context;
};

using Digest = std::array<unsigned char, 32>;
Digest Sha256(std::string_view bytes);

// Who may call, on either transport.
class Security {
 public:
  // Reads and checks the files that the options name. An error starts with the flag.
  static absl::StatusOr<Security> Load(const Options& options);

  // Judges the value of a call's `authorization` header, which is empty if there is none.
  absl::Status Authenticate(std::string_view authorization) const;

  bool has_token() const { return token_digest_.has_value(); }
  const std::optional<Tls>& tls() const { return tls_; }

 private:
  std::optional<Tls> tls_;
  std::optional<Digest> token_digest_;  // Comparing digests hides even the token's length.
};

}  // namespace deadeye::server
