#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include <longstride/arch/bits.hpp>
#include <longstride/core/allocate.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/primitives/search.hpp>
#include "peers/assembly_peers.hpp"

namespace longstride::peers {

template <class Key>
struct PackKeys {
  Triplets triplets;
  int bits;
  Key* keys;

  KOKKOS_FUNCTION void operator()(Index i) const {
    keys[i] = static_cast<Key>(triplets.rows(i)) << bits | static_cast<Key>(triplets.columns(i));
  }
};

template <class Key>
struct UnpackKeys {
  const Key* keys;
  const double* sums;
  Index count;
  int bits;
  Matrix result;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (i <= result.row_count())
      result.offsets()(i) = static_cast<int>(detail::first_at_least(keys, {0, count}, i << bits));
    if (i >= count) return;
    result.columns()(i) = static_cast<int>(keys[i] & ((Key{1} << bits) - 1));
    result.values()(i) = sums[i];
  }
};

struct AddValues {
  KOKKOS_FUNCTION double operator()(double a, double b) const { return a + b; }
};

template <class Key>
std::function<Matrix()> assembly_with(const Triplets& triplets, int bits) {
  const auto count = static_cast<int>(triplets.values.size());
  const Kokkos::View<Key*> keys("peers::keys", count), sorted_keys("peers::keys", count);
  const Kokkos::View<double*> sorted("peers::values", count), sums("peers::values", count);
  const Kokkos::View<int> distinct("peers::count");
  const auto sort = [=](void* room, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(room, bytes, keys.data(), sorted_keys.data(),
                                           triplets.values.data(), sorted.data(), count, 0,
                                           2 * bits, Kokkos::Cuda().cuda_stream());
  };
  const auto reduce = [=](void* room, std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(room, bytes, sorted_keys.data(), keys.data(),
                                          sorted.data(), sums.data(), distinct.data(), AddValues(),
                                          count, Kokkos::Cuda().cuda_stream());
  };
  std::size_t needs[2] = {};
  sort(nullptr, needs[0]);
  reduce(nullptr, needs[1]);
  const Kokkos::View<char*> room("peers::cub", std::max(needs[0], needs[1]));
  return [=] {
    const Kokkos::Cuda exec;
    std::size_t bytes = room.size();
    Kokkos::parallel_for("peers::pack", count, PackKeys<Key>{triplets, bits, keys.data()});
    if (sort(room.data(), bytes) != cudaSuccess || reduce(room.data(), bytes) != cudaSuccess)
      throw std::runtime_error("CUB has failed");
    const int entries = detail::download_one(exec, distinct.data());
    const Matrix result(
        triplets.size, triplets.size,
        detail::allocate_view<Matrix::offsets_view>("peers::csr", exec, triplets.size + 1),
        detail::allocate_view<Matrix::columns_view>("peers::csr", exec, entries),
        detail::allocate_view<Matrix::values_view>("peers::csr", exec, entries));
    Kokkos::parallel_for("peers::unpack", std::max(entries, triplets.size + 1),
                         UnpackKeys<Key>{keys.data(), sums.data(), entries, bits, result});
    return result;
  };
}

std::function<Matrix()> cub_assembly(const Triplets& triplets) {
  const int bits = arch::ceil_log2(triplets.size);
  return bits <= 16 ? assembly_with<std::uint32_t>(triplets, bits)
                    : assembly_with<std::uint64_t>(triplets, bits);
}

}  // namespace longstride::peers
