#include <longstride/copy/route.hpp>

#include <longstride/copy/staged_copy.hpp>
#include <longstride/core/overlap.hpp>
#include <longstride/core/spaces.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/temporary.hpp>
#include <longstride/elementwise/traversal.hpp>

namespace longstride::detail::copy {
namespace {

/// Returns whether there is anything to copy. As in Kokkos, there is not if a View is unallocated.
bool check_copy(const Array& output, const Array& input) {
  require_same_shape("deep_copy", output, input);
  require_distinct_elements("deep_copy", output);
  return output.size() > 0 && output.data != nullptr && input.data != nullptr;
}

template <class Exec>
void copy_directly(const Exec& exec, const Array& output, const Array& input,
                   ElementKernel<Exec> kernel, bool converts, ElementKernel<Exec> if_overlapping) {
  const Overlap shared = overlap(output, input);
  if (shared == Overlap::disjoint) return kernel(exec, output, input);
  if (shared == Overlap::identical && !converts) return;
  if (if_overlapping) return if_overlapping(exec, output, input);
  const Temporary original("longstride::deep_copy::temporary", exec, input);
  kernel(exec, output, original.array);
}

/// Gives one contiguous run between host and device to the copy engine. Returns whether it did.
template <class Exec>
bool transfer_if_contiguous(const Exec& exec, const Side& output, const Side& input) {
  const bool to_device = output.residence == Residence::local;
  Traversal traversal(output.array, input.array);
  const Index bytes = traversal.take_run(output.array.element_bytes);
  if (traversal.rank > 0 || to_device == (input.residence == Residence::local)) return false;
  using Device = typename Exec::memory_space;
  if (to_device) {
    transfer<Device, Kokkos::HostSpace>(exec, traversal.output, traversal.input, bytes);
  } else {
    transfer<Kokkos::HostSpace, Device>(exec, traversal.output, traversal.input, bytes);
  }
  return true;
}

/// The device translates few host addresses at a time, so it takes the host's memory in order. A
/// large array without gaps is faster still through the copy engine and a buffer on the device.
template <class Exec>
void copy_with_pinned_host(const Exec& exec, ElementKernel<Exec> kernel, const Side& output,
                           const Side& input) {
  constexpr const char* label = "longstride::deep_copy::staging";
  constexpr Index buffer_bytes = Index{64} << 20;
  const bool to_host = input.residence == Residence::local;
  const Array& pinned = (to_host ? output : input).array;
  const Index run_bytes = Traversal(pinned, pinned).take_run(pinned.element_bytes);
  const bool is_buffered =
      run_bytes >= buffer_bytes && run_bytes == pinned.size() * pinned.element_bytes;
  const Subarrays subarrays(pinned,
                            (is_buffered ? buffer_bytes : Index{4} << 20) / pinned.element_bytes);
  const Lease buffer =
      temporary(label, exec, is_buffered ? larger(buffer_bytes, pinned.element_bytes) : 0);
  for (Index subarray = 0; subarray < subarrays.count(); ++subarray) {
    const Side to{subarrays.cut(output.array, subarray), output.residence};
    const Side from{subarrays.cut(input.array, subarray), input.residence};
    if (!is_buffered) {
      kernel(exec, to.array, from.array);
      continue;
    }
    const Side staged{subarrays.cut(pinned, subarray).packed_at(buffer.data()), Residence::local};
    if (!to_host) transfer_if_contiguous(exec, staged, from);
    kernel(exec, (to_host ? staged : to).array, (to_host ? from : staged).array);
    if (to_host) transfer_if_contiguous(exec, to, staged);
  }
  if (is_buffered) exec.fence(label);
}

}  // namespace

template <class Exec>
void route_copy(const Exec& exec, const Side& output, const Side& input,
                ElementKernel<Exec> convert, ElementKernel<Exec> if_overlapping) {
  if (!check_copy(output.array, input.array)) return;
  const ElementKernel<Exec> kernel = convert ? convert : copy_bytes<Exec>;

  if constexpr (!runs_on_host<Exec>) {
    if (!convert && transfer_if_contiguous(exec, output, input)) return;
    using Staged = StagedCopy<Kokkos::SharedHostPinnedSpace, Exec>;
    constexpr Index box_bytes = Index{8} << 20;  // Pinning memory is slow, so no more than needed.
    if (input.residence == Residence::paged_host) {
      return Staged(exec, kernel, output.array, input.array, box_bytes).to_device();
    }
    if (output.residence == Residence::paged_host) {
      return Staged(exec, kernel, input.array, output.array, box_bytes).to_host();
    }
    if (output.residence != input.residence)
      return copy_with_pinned_host(exec, kernel, output, input);
  }
  copy_directly(exec, output.array, input.array, kernel, convert != nullptr, if_overlapping);
}

template <class Exec>
void download_and_assign(const Exec& exec, const Array& output, const Side& input,
                         ElementKernel<Kokkos::DefaultHostExecutionSpace> assign) {
  constexpr const char* label = "longstride::deep_copy::staging";
  if (!check_copy(output, input.array)) return;
  const Kokkos::DefaultHostExecutionSpace host;
  const Index element_bytes = input.array.element_bytes;
  const Subarrays subarrays(input.array, (Index{64} << 20) / element_bytes);
  const Lease buffer = temporary(label, host, subarrays.cut(input.array, 0).size() * element_bytes);
  for (Index subarray = 0; subarray < subarrays.count(); ++subarray) {
    const Side from{subarrays.cut(input.array, subarray), input.residence};
    const Side staged{from.array.packed_at(buffer.data()), Residence::paged_host};
    route_copy<Exec>(exec, staged, from, nullptr);
    exec.fence(label);
    assign(host, subarrays.cut(output, subarray), staged.array);
  }
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                   \
  template void route_copy(const Exec&, const Side&, const Side&, ElementKernel<Exec>, \
                           ElementKernel<Exec>);                                       \
  template void download_and_assign(const Exec&, const Array&, const Side&,            \
                                    ElementKernel<Kokkos::DefaultHostExecutionSpace>);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::copy
