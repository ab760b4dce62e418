#pragma once

#include <bit>

#include <longstride/core/borrow.hpp>
#include <longstride/spmv/host/tile_product.hpp>
#include <longstride/spmv/pass.hpp>

namespace longstride::detail::spmv {

/// The passes of host threads, and their working memory. Rows that have no tiles yet are read
/// through their own offsets.
template <class Scalar>
class HostPasses {
 public:
  template <class Exec>
  HostPasses(const Exec& exec, const SharedPool& pool, const StoredRows& stored, Index width)
      : stored_(stored) {
    constexpr const char* label = "longstride::spmv::carries";
    static_assert(std::endian::native == std::endian::little, "an offset starts with its low bits");
    await_host_kernels(label, exec);
    RowTiles& tiles = stored_.tiles;
    const IndexArray offsets = stored.rows.offsets;
    const bool is_cut = tiles.marks != nullptr;
    if (!is_cut) {
      tiles = {host_tile_count(stored.rows), nullptr,
               static_cast<const std::byte*>(offsets.data) + offsets.width(), offsets.width()};
    }
    const Index carry_bytes =
        stored.may_split_rows ? 2 * tiles.count * width * bytes_of<Scalar> : 0;
    memory_ =
        borrow(pool, label, exec, carry_bytes + (is_cut ? 0 : (tiles.count + 1) * bytes_of<Mark>));
    if (!is_cut) tiles.marks = reinterpret_cast<Mark*>(memory_.data() + carry_bytes);
  }

  template <class Exec>
  void operator()(const Exec& exec, const SpmvPass<Scalar>& pass) const {
    multiply_tiles_on_host(
        KokkosHostExecutor<Exec>(exec), stored_,
        {to_parts(pass.alpha), pass.x.as_array(bytes_of<Scalar>), to_parts(pass.beta),
         pass.y.as_array(bytes_of<Scalar>), scalar_type_of<Scalar>},
        memory_.data());
  }

 private:
  StoredRows stored_;
  Lease memory_;
};

}  // namespace longstride::detail::spmv
