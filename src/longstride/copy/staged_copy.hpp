#pragma once

// Copies between host and device memory through two buffers that both sides can reach. The host
// packs or unpacks one while the device works on the other, and any change of layout or type
// falls to the device.

#include <algorithm>

#include <longstride/copy/subarrays.hpp>
#include <longstride/core/allocate.hpp>
#include <longstride/core/geometry.hpp>
#include <longstride/elementwise/bytes.hpp>

namespace longstride::detail::copy {

template <class StagingSpace, class Exec>
class StagedCopy {
 public:
  /// `kernel` runs on the device, between `on_device` and a packed box of `on_host`.
  StagedCopy(const Exec& exec, ElementKernel<Exec> kernel, const Array& on_device,
             const Array& on_host, Index box_bytes)
      : exec_(exec),
        kernel_(kernel),
        on_device_(on_device),
        on_host_(on_host),
        boxes_(on_host, box_bytes / on_host.element_bytes),
        buffer_bytes_(round_up(boxes_.cut(on_host, 0).size() * on_host.element_bytes, 256)),
        buffers_(allocate_in<StagingSpace>(label, exec,
                                           std::min<Index>(boxes_.count(), 2) * buffer_bytes_)) {}

  void to_device() const {
    wait();
    for (Index box = 0; box < boxes_.count(); ++box) {
      copy_bytes(host_, staged(box), boxes_.cut(on_host_, box));
      wait();
      kernel_(exec_, boxes_.cut(on_device_, box), staged(box));
    }
    wait();
  }

  void to_host() const {
    kernel_(exec_, staged(0), boxes_.cut(on_device_, 0));
    for (Index box = 0; box < boxes_.count(); ++box) {
      wait();
      if (box + 1 < boxes_.count()) {
        kernel_(exec_, staged(box + 1), boxes_.cut(on_device_, box + 1));
      }
      copy_bytes(host_, boxes_.cut(on_host_, box), staged(box));
    }
  }

 private:
  static constexpr const char* label = "longstride::deep_copy::staging";

  void wait() const { exec_.fence(label); }

  [[nodiscard]] Array staged(Index box) const {
    return boxes_.cut(on_host_, box).packed_at(buffers_.data() + box % 2 * buffer_bytes_);
  }

  Exec exec_;
  Kokkos::DefaultHostExecutionSpace host_;
  ElementKernel<Exec> kernel_;
  Array on_device_;
  Array on_host_;
  Boxes boxes_;
  Index buffer_bytes_;
  Buffer buffers_;
};

}  // namespace longstride::detail::copy
