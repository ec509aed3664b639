#pragma once

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"

namespace deadeye {

// A block of an index that several levels may hold. A store counts each block's memory once.
class SharedPart {
 public:
  using Visit = absl::FunctionRef<void(const SharedPart&)>;

  virtual size_t own_bytes() const = 0;
  // The blocks that this one holds directly.
  virtual void ForEachPart(Visit /*visit*/) const {}

 protected:
  ~SharedPart() = default;
};

template <typename T>
size_t BytesOf(const std::vector<T>& list) {
  return list.capacity() * sizeof(T);
}

}  // namespace deadeye
