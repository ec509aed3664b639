#include "server/runtime/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

#include "absl/cleanup/cleanup.h"

namespace deadeye::server {

absl::StatusOr<std::string> Inflate(std::string_view compressed, size_t most) {
  constexpr int kEitherHeader = 32;
  constexpr size_t kBlockBytes = 16 << 10;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(compressed.data()),
                  .avail_in = static_cast<uInt>(compressed.size())};
  std::string bytes;
  int result = inflateInit2(&stream, MAX_WBITS + kEitherHeader);
  const absl::Cleanup end = [&] { inflateEnd(&stream); };
  while (result == Z_OK && bytes.size() <= most) {
    stream.avail_out = static_cast<uInt>(std::min(kBlockBytes, most + 1 - bytes.size()));
    bytes.resize(bytes.size() + stream.avail_out);
    stream.next_out = reinterpret_cast<Bytef*>(bytes.data() + stream.total_out);
    result = inflate(&stream, Z_NO_FLUSH);
    bytes.resize(stream.total_out);
  }
  if (result == Z_MEM_ERROR) throw std::bad_alloc();
  if (bytes.size() > most || (result == Z_STREAM_END && stream.avail_in == 0)) return bytes;
  return absl::InvalidArgumentError("request: is marked as compressed, but is damaged");
}

}  // namespace deadeye::server
