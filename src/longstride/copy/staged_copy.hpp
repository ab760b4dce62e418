#pragma once

// Copies between host and device memory through two buffers that both sides can reach. The host
// packs or unpacks one while the device works on the other, and any change of layout or type
// falls to the device.

#include <algorithm>

#include <longstride/copy/subarrays.hpp>
#include <longstride/core/borrow.hpp>
#include <longstride/core/geometry.hpp>
#include <longstride/elementwise/bytes.hpp>

namespace longstride::detail::copy {

template <class StagingSpace, class Exec>
class StagedCopy {
 public:
  /// `kernel` runs on the device, between `on_device` and a packed subarray of `on_host`.
  StagedCopy(const Exec& exec, ElementKernel<Exec> kernel, const Array& on_device,
             const Array& on_host, Index subarray_bytes)
      : exec_(exec),
        kernel_(kernel),
        on_device_(on_device),
        on_host_(on_host),
        subarrays_(on_host, subarray_bytes / on_host.element_bytes),
        buffer_bytes_(round_up(subarrays_.cut(on_host, 0).size() * on_host.element_bytes, 256)),
        buffers_(borrow_in<StagingSpace>(library_pool(), label, exec,
                                         std::min<Index>(subarrays_.count(), 2) * buffer_bytes_)) {}

  void to_device() const {
    wait();
    for (Index subarray = 0; subarray < subarrays_.count(); ++subarray) {
      copy_bytes(host_, staged(subarray), subarrays_.cut(on_host_, subarray));
      wait();
      kernel_(exec_, subarrays_.cut(on_device_, subarray), staged(subarray));
    }
    wait();
  }

  void to_host() const {
    kernel_(exec_, staged(0), subarrays_.cut(on_device_, 0));
    for (Index subarray = 0; subarray < subarrays_.count(); ++subarray) {
      wait();
      if (subarray + 1 < subarrays_.count()) {
        kernel_(exec_, staged(subarray + 1), subarrays_.cut(on_device_, subarray + 1));
      }
      copy_bytes(host_, subarrays_.cut(on_host_, subarray), staged(subarray));
    }
  }

 private:
  static constexpr const char* label = "longstride::deep_copy::staging";

  void wait() const { exec_.fence(label); }

  [[nodiscard]] Array staged(Index subarray) const {
    return subarrays_.cut(on_host_, subarray)
        .packed_at(buffers_.data() + subarray % 2 * buffer_bytes_);
  }

  Exec exec_;
  Kokkos::DefaultHostExecutionSpace host_;
  ElementKernel<Exec> kernel_;
  Array on_device_;
  Array on_host_;
  Subarrays subarrays_;
  Index buffer_bytes_;
  Lease buffers_;
};

}  // namespace longstride::detail::copy
