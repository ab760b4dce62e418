#include <longstride/gemm/team/batch/layout.hpp>

#include <algorithm>
#include <utility>

namespace longstride::detail::gemm {
namespace {

/// The best distance in the banks between the lines that neighbouring lanes read.
int skew_of(const BatchShape& shape) { return shape.uses_mma ? 2 * chunk_bytes : chunk_bytes; }

/// The pitch of lines of `bytes` that share no chunk, and start as far into one as in memory.
int line_pitch(int bytes, Index stride, int element, int skew) {
  const int least = bytes + chunk_bytes - element;
  int pitch = least + static_cast<int>((stride - least) & (chunk_bytes - 1));
  while (pitch % chunk_bytes == 0 && pitch % (2 * skew) != skew) pitch += chunk_bytes;
  return pitch;
}

/// More planes at once leave fewer threads idle, but give each shorter runs for its set-up.
int planes_to_share(int plane, int planes) {
  constexpr int threads = batch_threads;
  constexpr int set_up = 2;  // In chunks.
  const auto time = [&](int count) {
    return ceil_div(Index{plane} * count, threads) * (set_up + ceil_div(planes, count));
  };
  int best = 1;
  for (int passes = 1; passes <= 3; ++passes) {
    const int count = std::clamp(passes * threads / plane, 1, planes);
    if (time(count) < time(best)) best = count;
  }
  return best;
}

}  // namespace

OperandTile::OperandTile(const Operand& source, const TileExtents& extents, ScalarType held,
                         const BatchShape& shape)
    : operand(source) {
  const auto element = static_cast<int>(element_bytes(held));
  const Axis axes[] = {source.matrices, source.rows, source.columns};
  Side(&sides)[3] = elements.sides;
  sides[0] = {0, source.matrices.stride == 0 ? 1 : extents.matrices, 0, source.matrices.stride};
  sides[1] = {1, extents.rows, 0, source.rows.stride};
  sides[2] = {2, extents.columns, 0, source.columns.stride};
  std::ranges::sort(sides, {},
                    [](const Side& side) { return std::pair(side.extent == 1, side.stride); });
  elements.inner = SmallDivisor(sides[0].extent);
  elements.middle = SmallDivisor(sides[1].extent);

  auto starts = reinterpret_cast<std::intptr_t>(source.data);
  auto end = starts + element;
  for (const Axis& axis : axes) {
    end += (axis.extent - 1) * axis.stride;
    if (axis.extent > 1) starts |= axis.stride;
  }
  const bool has_lines = source.type == held && sides[0].stride == element;
  moves_chunks = has_lines && starts % element == 0;
  has_aligned_ends = (reinterpret_cast<std::intptr_t>(source.data) | end) % chunk_bytes == 0;
  // No other matrix lies beside a shared one.
  if (source.matrices.stride == 0 && !has_aligned_ends) moves_chunks = false;

  int line_sides = 1;
  sides[0].pitch = element;
  bytes = sides[0].extent * element;
  int line_bytes = bytes;
  for (int d = 1; d < 3 && sides[d].extent > 1; ++d) {
    const bool continues = line_sides == d && sides[d].stride == bytes &&
                           sides[d - 1].extent == axes[sides[d - 1].axis].extent &&
                           bytes % crowding_bytes != 0;
    sides[d].pitch = !has_lines  ? bytes | element
                     : continues ? bytes
                                 : line_pitch(bytes, sides[d].stride, element, skew_of(shape));
    bytes += (sides[d].extent - 1) * sides[d].pitch;
    if (!continues) continue;
    ++line_sides;
    line_bytes = bytes;
  }
  bytes = static_cast<int>(round_up(bytes + chunk_bytes - element, chunk_bytes));
  for (const Side& side : sides)
    (side.axis == 0 ? matrix_pitch : side.axis == 1 ? row_pitch : column_pitch) = side.pitch;
  if (source.matrices.stride == 0) matrix_pitch = 0;

  std::copy(sides + line_sides - 1, sides + 3, chunks.sides);
  Index line_starts = reinterpret_cast<std::intptr_t>(source.data) | chunk_bytes;
  for (int d = 0; d < 3; ++d) {
    const Axis& axis = axes[sides[d].axis];
    if (d >= line_sides && axis.extent > 1) line_starts |= axis.stride;
    if (d < line_sides && axis.extent > sides[d].extent)
      line_starts |= sides[d].extent * axis.stride;
  }
  const Index lead = chunk_bytes - (line_starts & -line_starts);
  chunks.inner = SmallDivisor(ceil_div(line_bytes + lead, chunk_bytes));
  // The longer loop is each thread's own, unless that would part lines that are neighbours.
  Side& middle = chunks.sides[1];
  Side& outer = chunks.sides[2];
  if (outer.extent == 1 || (middle.extent > outer.extent && middle.stride > Index{2} * line_bytes))
    std::swap(middle, outer);
  chunks.middle = SmallDivisor(middle.extent);
  planes_at_once = planes_to_share(chunks.inner.value() * middle.extent, outer.extent);
}

BatchLayout::BatchLayout(const Product& product, const BatchShape& shape, const BatchBlock& block)
    : a(product.a, {block.matrices, block.rows, block.k}, product.c.type, shape),
      b(product.b, {block.matrices, block.k, block.columns}, product.c.type, shape),
      c(product.c, {block.matrices, block.rows, block.columns}, product.c.type, shape),
      down(static_cast<int>(ceil_div(block.rows, shape.rows))),
      across(static_cast<int>(ceil_div(block.columns, shape.columns))),
      shares(block.matrices * down * across),
      rounds(static_cast<int>(ceil_div(shares, shape.shares_at_once()))),
      results_place(rounds > 1 ? block.stages * (a.bytes + b.bytes) : 0),
      bytes(larger(block.stages * (a.bytes + b.bytes),
                   block.stages_results ? results_place + c.bytes : 0)) {}

}  // namespace longstride::detail::gemm
