#include <longstride/gemm/host/slab_loops.hpp>

#include <algorithm>

#include <longstride/gemm/fold.hpp>

namespace longstride::detail::gemm {
namespace {

constexpr Index slab_bytes = Index{8} << 10;
/// A larger product needs blocks of its own.
constexpr Index largest_product_bytes = Index{96} << 10;

Index elements_of(const Product& batch) {
  return batch.m() * batch.k() + batch.k() * batch.n() + batch.m() * batch.n();
}

/// In place, a tile must not write what a later one reads.
bool is_overwritten(const Product& batch, const Operand& operand) {
  return batch.in_place && operand.data == batch.c.data;
}

}  // namespace

bool SlabLoops::can_take(const HostKernels& kernels, const Product& batch) {
  return is_contiguous(batch.c.rows, kernels.element_bytes) && !batch.c.is_selected() &&
         elements_of(batch) <= largest_product_bytes / kernels.element_bytes;
}

SlabLoops::SlabLoops(const HostKernels& kernels, const Product& batch)
    : kernels_(kernels),
      batch_(batch),
      element_(kernels.element_bytes),
      slab_(std::clamp<Index>(slab_bytes / (elements_of(batch) * element_), 1, batch.count())),
      a_(source(batch.a, !is_plain(batch.a, batch) || !is_contiguous(batch.a.rows, element_) ||
                             (is_overwritten(batch, batch.a) && batch.n() > kernels.nr))),
      b_(source(batch.b, !is_plain(batch.b, batch) ||
                             (is_overwritten(batch, batch.b) && batch.m() > kernels.mr))) {}

SlabLoops::Source SlabLoops::source(const Operand& operand, bool packs) const {
  const Index rows = (is_shared(operand) ? 1 : slab_) * operand.rows.extent;
  return {operand, packs ? odd_lines(rows * element_) : 0};
}

double SlabLoops::cycles() const {
  const Index sums =
      ceil_div(batch_.m(), kernels_.lanes) * round_up(batch_.n() * kernels_.parts, 2);
  Index cycles = std::max<Index>(sums / 2, 2) * batch_.k() + 2 * sums;
  for (const Source& source : {a_, b_}) {
    const Operand& operand = source.operand;
    if (source.bytes() > 0 && !is_shared(operand))
      cycles += round_up(operand.rows.extent, 4) * round_up(operand.columns.extent, 4) / 2;
  }
  return static_cast<double>(cycles);
}

void SlabLoops::run(Span matrices, std::byte* room) const {
  const auto walk = [&](const Source& source, Span slab, std::byte* packed) -> Walk {
    const Operand& operand = source.operand;
    if (source.bytes() == 0) {
      const Index next = operand.matrices.stride;
      return {operand.matrix(slab.begin).data, operand.rows.stride, operand.columns.stride, next,
              slab_ * next};
    }
    if (!is_shared(operand)) {
      pack(source, slab, packed);
    } else if (slab.begin == matrices.begin) {
      pack(source, {0, 1}, packed);
    }
    const Index next = is_shared(operand) ? 0 : operand.rows.extent * element_;
    return {packed, element_, source.packed_column_bytes, next, 0};
  };
  const Scaling scaling = scaling_of(batch_);
  for_each_tile(matrices, slab_, [&](Span slab) {
    Walk a = walk(a_, slab, room);
    a.step = a.column;
    multiply({a, walk(b_, slab, room + a_.bytes()), walk({batch_.c, 0}, slab, nullptr), slab.size(),
              batch_.k(), 0, 0, &scaling});
  });
}

void SlabLoops::pack(const Source& source, Span matrices, std::byte* room) const {
  const Operand& operand = source.operand;
  const Index rows = operand.rows.extent;
  const Span columns{0, operand.columns.extent};
  const Index width = source.packed_column_bytes / element_;
  if (const auto all = stacked(operand, rows > 1))
    return kernels_.pack(
        {*all, {matrices.begin * rows, matrices.end * rows}, columns, width, room});
  for (Index which = matrices.begin; which < matrices.end; ++which, room += rows * element_)
    kernels_.pack({operand.matrix(which), {0, rows}, columns, width, room});
}

void SlabLoops::multiply(const Tiles& first) const {
  Tiles tiles = first;
  for_each_tile({0, batch_.n()}, kernels_.nr, [&](Span columns) {
    for_each_tile({0, batch_.m()}, kernels_.mr, [&](Span rows) {
      tiles.a.data = first.a.data + rows.begin * element_;
      tiles.b.data = first.b.data + columns.begin * first.b.column;
      tiles.c.data = first.c.data + rows.begin * element_ + columns.begin * first.c.column;
      tiles.rows = static_cast<int>(rows.size());
      tiles.columns = static_cast<int>(columns.size());
      kernels_.outer_products_for(tiles)(tiles);
    });
  });
}

}  // namespace longstride::detail::gemm
