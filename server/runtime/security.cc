#include "server/runtime/security.h"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/runtime/log.h"

namespace deadeye::server {
namespace {

constexpr int kMaxFileBytes = 1 << 20;
constexpr size_t kMaxTokenBytes = 4'096;  // It must fit in either transport's headers.

// A file that a flag names.
struct FlagFile {
  absl::Status Error(absl::string_view problem) const {
    return absl::InvalidArgumentError(absl::StrCat("--", flag, "=", path, ": ", problem));
  }

  absl::Status OpenSslError(absl::string_view problem) const {
    const char* const reason = ERR_reason_error_string(ERR_peek_error());
    return Error(absl::StrCat(problem, " (", reason != nullptr ? reason : "no reason given", ")"));
  }

  absl::Status Read(std::string& contents) const {
    std::ifstream file(path, std::ios::binary);
    std::string buffer(kMaxFileBytes, '\0');
    file.read(buffer.data(), kMaxFileBytes);
    if (file.good()) return Error("is larger than 1 MiB");
    if (!file.eof()) return Error("cannot be read: " + std::system_category().message(errno));
    contents = buffer.substr(0, file.gcount());
    return absl::OkStatus();
  }

  const char* flag;
  const std::string& path;
};

// Not an error: a clock may be wrong, and a client may pin the certificate.
void WarnIfOutOfDate(const FlagFile& file, const std::string& pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  while (X509* const certificate = PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr)) {
    const bool expired = X509_cmp_current_time(X509_get0_notAfter(certificate)) < 0;
    const bool early = X509_cmp_current_time(X509_get0_notBefore(certificate)) > 0;
    X509_free(certificate);
    if (!expired && !early) continue;
    const absl::Status problem = file.Error(
        absl::StrCat("holds a certificate that ", expired ? "has expired" : "is not valid yet",
                     ", so handshakes that rely on it will fail"));
    Log(Severity::kWarning, std::string(problem.message()));
    break;
  }
  ERR_clear_error();  // The end of the file counts as one.
}

absl::Status RequireClientCertificates(const FlagFile& authority, SSL_CTX* context) {
  std::string pem;
  if (absl::Status read = authority.Read(pem); !read.ok()) return read;
  if (SSL_CTX_load_verify_locations(context, authority.path.c_str(), nullptr) != 1) {
    return authority.OpenSslError("is not a PEM certificate");
  }
  WarnIfOutOfDate(authority, pem);
  // Each certificate in the file is trusted as it stands, though it be no root.
  X509_STORE_set_flags(SSL_CTX_get_cert_store(context), X509_V_FLAG_PARTIAL_CHAIN);
  // A client with several certificates chooses by these names.
  SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(authority.path.c_str()));
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  // Without a name for its sessions, OpenSSL fails each client that tries to resume one.
  constexpr unsigned char kSessionName[] = "deadeye";
  SSL_CTX_set_session_id_context(context, kSessionName, sizeof(kSessionName));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<SSL_CTX>> LoadTls(const Options& options) {
  if (options.tls_cert.empty() || options.tls_key.empty()) {
    return absl::InvalidArgumentError("TLS needs both --tls_cert and --tls_key");
  }
  const FlagFile certificate{"tls_cert", options.tls_cert};
  const FlagFile key{"tls_key", options.tls_key};
  // OpenSSL reads the files itself, but does not say plainly why it cannot.
  std::string pem;
  std::string key_pem;
  if (absl::Status read = certificate.Read(pem); !read.ok()) return read;
  if (absl::Status read = key.Read(key_pem); !read.ok()) return read;

  std::shared_ptr<SSL_CTX> tls(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* const context = tls.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // The default would ask on the terminal for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(context, certificate.path.c_str()) != 1) {
    return certificate.OpenSslError("is not a usable PEM certificate");
  }
  if (SSL_CTX_use_PrivateKey_file(context, key.path.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return key.OpenSslError("is not the unencrypted PEM key of --tls_cert");
  }
  WarnIfOutOfDate(certificate, pem);
  if (options.tls_client_ca.empty()) return tls;
  absl::Status mutual =
      RequireClientCertificates({"tls_client_ca", options.tls_client_ca}, context);
  if (!mutual.ok()) return mutual;
  return tls;
}

absl::StatusOr<Digest> LoadToken(const FlagFile& file) {
  std::string contents;
  if (absl::Status read = file.Read(contents); !read.ok()) return read;
  constexpr char kByteOrderMark[] = "\xEF\xBB\xBF";
  const std::string token(absl::StripAsciiWhitespace(absl::StripPrefix(contents, kByteOrderMark)));
  if (token.empty()) return file.Error("is empty");
  if (token.size() > kMaxTokenBytes || !std::ranges::all_of(token, absl::ascii_isgraph)) {
    return file.Error(absl::StrCat("must hold one token of up to ", kMaxTokenBytes,
                                   " printable ASCII characters, without spaces"));
  }
  return Sha256(token);
}

}  // namespace

Digest Sha256(std::string_view bytes) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return digest;
}

absl::StatusOr<Security> Security::Load(const Options& options) {
  Security security;
  if (!options.tls_cert.empty() || !options.tls_key.empty() || !options.tls_client_ca.empty()) {
    auto tls = LoadTls(options);
    if (!tls.ok()) return tls.status();
    security.tls_ = *std::move(tls);
  }
  if (!options.token_file.empty()) {
    const absl::StatusOr<Digest> digest = LoadToken({"token_file", options.token_file});
    if (!digest.ok()) return digest.status();
    security.token_digest_ = *digest;
  }
  return security;
}

absl::Status Security::Authenticate(std::string_view authorization) const {
  if (!token_digest_) return absl::OkStatus();
  constexpr absl::string_view kScheme = "Bearer ";
  const absl::string_view header(authorization.data(), authorization.size());
  if (!absl::StartsWithIgnoreCase(header, kScheme)) {
    return absl::UnauthenticatedError("authorization: this server needs `Bearer <token>`");
  }
  const absl::string_view token = absl::StripAsciiWhitespace(header.substr(kScheme.size()));
  const Digest digest = Sha256({token.data(), token.size()});
  if (CRYPTO_memcmp(digest.data(), token_digest_->data(), digest.size()) != 0) {
    return absl::UnauthenticatedError("authorization: the token is wrong");
  }
  return absl::OkStatus();
}

}  // namespace deadeye::server
