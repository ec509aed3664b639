#include "server/http/playground.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "server/runtime/security.h"

namespace deadeye::server {
namespace {

constexpr unsigned char kHtml[] = {
#include "playground_html.inc"
};

}  // namespace

std::string_view PlaygroundHtml() { return {reinterpret_cast<const char*>(kHtml), sizeof(kHtml)}; }

std::string ContentSecurityPolicy(std::string_view html) {
  // Scripts are named by their hashes, so that injected markup could not run one.
  std::string scripts;
  for (size_t end = 0;;) {
    const size_t tag_end = html.find('>', html.find("<script", end));
    end = html.find("</script", tag_end);
    if (end == std::string_view::npos) break;
    const Digest digest = Sha256(html.substr(tag_end + 1, end - tag_end - 1));
    absl::StrAppend(&scripts, " 'sha256-",
                    absl::Base64Escape(std::string(digest.begin(), digest.end())), "'");
  }
  return absl::StrCat("default-src 'none'; script-src", scripts.empty() ? " 'none'" : scripts,
                      "; style-src 'unsafe-inline'; img-src data: blob:; font-src data:; "
                      "connect-src 'self'; base-uri 'none'; form-action 'none'; "
                      "frame-ancestors 'none'");
}

}  // namespace deadeye::server
