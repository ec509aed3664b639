#include <png.h>

#include <cmath>
#include <csetjmp>
#include <cstring>

#include "server/level_files/formats.h"

namespace deadeye::level_files {
namespace {

bool Fits(uint64_t samples, int64_t max_bytes) {
  return samples <= static_cast<uint64_t>(max_bytes) / sizeof(double) && samples < 1U << 31;
}

// libpng reports errors by a jump, so nothing between here and it may have a destructor.
class PngDecoder {
 public:
  explicit PngDecoder(std::string_view bytes) : bytes_(bytes) {
    png_set_read_fn(png_, this, [](png_structp png, png_bytep to, size_t count) {
      std::string_view& left = static_cast<PngDecoder*>(png_get_io_ptr(png))->bytes_;
      if (count > left.size()) png_error(png, "the file is cut short");
      std::memcpy(to, left.data(), count);
      left.remove_prefix(count);
    });
  }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  // Every kind of PNG then gives 16-bit grey, with no correction for gamma: these are heights.
  bool ReadHeader() {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;  // NOLINT(cert-err52-cpp, *-setjmp-longjmp)
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png_, info_);
    png_set_expand_16(png_);
    png_set_strip_alpha(png_);
    png_set_rgb_to_gray(png_, PNG_ERROR_ACTION_NONE, -1, -1);
    png_set_swap(png_);
    passes_ = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    return true;
  }

  bool ReadRows(uint16_t* samples) {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;  // NOLINT(cert-err52-cpp, *-setjmp-longjmp)
    for (int pass = 0; pass < passes_; ++pass) {
      for (row_ = 0; row_ < rows(); ++row_) {
        png_read_row(png_, reinterpret_cast<png_bytep>(samples + row_ * columns()), nullptr);
      }
    }
    png_read_end(png_, nullptr);
    return true;
  }

  size_t columns() const { return png_get_image_width(png_, info_); }
  size_t rows() const { return png_get_image_height(png_, info_); }
  size_t row() const { return row_; }
  bool had_colour() const { return png_get_rgb_to_gray_status(png_) != 0; }
  const std::string& error() const { return error_; }

 private:
  static void OnError(png_structp png, png_const_charp message) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  std::string_view bytes_;
  std::string error_;
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, OnError,
                                            [](png_structp, png_const_charp) {});
  png_infop info_ = png_create_info_struct(png_);
  int passes_ = 1;
  size_t row_ = 0;
};

}  // namespace

absl::StatusOr<HeightMap> ReadPng(std::string_view bytes, int64_t max_bytes) {
  PngDecoder png(bytes);
  if (!png.ReadHeader()) return Damaged("header: ", png.error());
  const std::string size = absl::StrCat(png.columns(), " by ", png.rows(), " pixels");
  if (png.columns() < 2 || png.rows() < 2) return Damaged("is ", size, "; must be at least 2 by 2");
  if (!Fits(uint64_t{png.columns()} * png.rows(), max_bytes)) return TooLarge(size, max_bytes);
  HeightMap map{static_cast<int>(png.columns()), std::vector<uint16_t>(png.columns() * png.rows())};
  if (!png.ReadRows(map.samples.data())) return Damaged("row ", png.row(), ": ", png.error());
  if (png.had_colour()) return Damaged("is in colour; a height map must be grey");
  return map;
}

absl::StatusOr<HeightMap> ReadRaw(std::string_view bytes, int columns, int64_t max_bytes) {
  const size_t count = bytes.size() / sizeof(uint16_t);
  if (!Fits(count, max_bytes)) return TooLarge(absl::StrCat(count, " samples"), max_bytes);
  const size_t width = columns > 0 ? columns : std::llround(std::sqrt(count));
  if (bytes.size() % sizeof(uint16_t) != 0 || width < 2 || count % width != 0 ||
      count / width < 2 || (columns == 0 && width * width != count)) {
    return Damaged("has ", bytes.size(), " bytes; must be ",
                   columns > 0 ? absl::StrCat("2 or more rows of ", columns, " 16-bit samples")
                               : "a square of 16-bit samples, or else give --level_columns");
  }
  HeightMap map{static_cast<int>(width), std::vector<uint16_t>(count)};
  std::memcpy(map.samples.data(), bytes.data(), bytes.size());  // Little-endian, as engines write.
  return map;
}

}  // namespace deadeye::level_files
