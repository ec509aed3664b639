#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

namespace deadeye {

// A view of numbers that lie side by side, made from a vector, an array or a span. Unlike a span's,
// they need not be aligned, so it can point straight into a message.
class Column {
 public:
  Column() = default;
  // A template, or {0, 2} would be a null pointer and a size.
  Column(const std::same_as<double> auto* numbers, size_t size)
      : bytes_(reinterpret_cast<const char*>(numbers), size * sizeof(double)) {}
  // NOLINTNEXTLINE(google-explicit-constructor)
  Column(const std::convertible_to<std::span<const double>> auto& numbers)
      : Column(std::data(numbers), std::size(numbers)) {}

  // Doubles as this machine stores them. A last one that is not whole is left out.
  static Column OfBytes(std::string_view bytes) {
    Column column;
    column.bytes_ = bytes.substr(0, bytes.size() - bytes.size() % sizeof(double));
    return column;
  }

  std::string_view bytes() const { return bytes_; }
  size_t size() const { return bytes_.size() / sizeof(double); }
  bool empty() const { return size() == 0; }

  double operator[](size_t index) const {
    double number = 0;
    std::memcpy(&number, &bytes_[index * sizeof number], sizeof number);
    return number;
  }

 private:
  std::string_view bytes_;
};

}  // namespace deadeye
