#pragma once

#include <optional>

#include <longstride/base/message.hpp>
#include <longstride/core/borrow.hpp>
#include <longstride/core/overlap.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/errors.hpp>

namespace longstride::detail {

/// A packed copy of an input that overlaps an output, or may.
struct Temporary {
  template <class Exec>
  Temporary(const char* label, const Exec& exec, const Array& original)
      : storage(
            temporary(label, exec, saturating_product(original.size(), original.element_bytes))),
        array(original.packed_at(storage.data())) {
    copy_bytes(exec, array, original);
  }

  Lease storage;
  Array array;
};

/// The input of a call that may work in place: disjoint from the output, or identical to it.
class SafeInput {
 public:
  /// Throws OverlapError on proven overlap, and copies the input if that is undecided.
  template <class Exec>
  SafeInput(const char* function, const char* label, const Exec& exec, const Array& output,
            const Array& input)
      : input_(input) {
    require_allocated(function, "the output", output);
    require_allocated(function, "the input", input);
    require_distinct_elements(function, output);
    const Overlap shared = overlap(output, input);
    if (shared == Overlap::partial) {
      throw OverlapError(message(function, "the output and the input (", input.shape(),
                                 ") share elements without being the same View"));
    }
    if (shared == Overlap::unknown) copy_.emplace(label, exec, input);
  }

  [[nodiscard]] const Array& array() const { return copy_ ? copy_->array : input_; }

 private:
  const Array& input_;
  std::optional<Temporary> copy_;
};

}  // namespace longstride::detail
