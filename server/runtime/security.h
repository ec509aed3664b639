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
  // The server's identity and whom it trusts. Null without TLS.
  ssl_ctx_st* tls() const { return tls_.get(); }

 private:
  std::shared_ptr<ssl_ctx_st> tls_;
  std::optional<Digest> token_digest_;  // Comparing digests hides even the token's length.
};

}  // namespace deadeye::server
