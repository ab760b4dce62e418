#include <longstride/gemm/host/blocks.hpp>
#include <longstride/gemm/tuning.hpp>

#include <algorithm>

namespace longstride::detail::gemm {
namespace {

/// Walks give the way from tile to tile: down the rows of A and C, and across the columns of B.
class BlockLoops {
 public:
  explicit BlockLoops(const HostTask& task)
      : task_(task),
        kernels_(task.kernels),
        plan_(task.blocking),
        product_(task.product),
        element_(kernels_.element_bytes),
        height_(plan_.uses_dots ? HostKernels::dot_rows : kernels_.mr),
        width_(plan_.uses_dots ? kernels_.dot_columns : kernels_.nr) {}

  void run() const {
    for_each_tile(task_.columns, plan_.nc, [&](Span columns) {
      for_each_tile(task_.rows, plan_.band, [&](Span band) { multiply_band(band, columns); });
    });
  }

 private:
  void multiply_band(Span band, Span columns) const {
    std::byte* sums = task_.room + plan_.a_bytes + plan_.b_bytes;
    const Index sums_column = round_up(band.size() * element_, cache_line_bytes);
    Scaling scaling = scaling_of(product_);
    if (plan_.buffers_c) scaling = scaling.unscaled();

    for_each_tile(task_.k_range, plan_.kc, [&](Span k_range) {
      const Walk b = walk_of_b(k_range, columns);
      for_each_tile(band, plan_.mc, [&](Span rows) {
        const Index next = height_ * element_;
        // A shallow tile is done before its own part of C could arrive.
        const Index ahead = k_range.size() < 64 ? 6 * cache_line_bytes : cache_line_bytes - 1;
        const Walk c = plan_.buffers_c ? Walk{sums + (rows.begin - band.begin) * element_, 0,
                                              sums_column, next, 0}
                                       : Walk{product_.c.at(rows.begin, columns.begin), 0,
                                              product_.c.columns.stride, next, ahead};
        macro_kernel({walk_of_a(rows, k_range), b, c, 0, k_range.size(), 0, 0, &scaling},
                     rows.size(), columns.size());
      });
      scaling.beta = {1, 0};
    });
    if (plan_.buffers_c) kernels_.scatter({product_, band, columns, sums, sums_column});
  }

  [[nodiscard]] Walk walk_of_a(Span rows, Span k_range) const {
    const Operand& a = product_.a;
    if (plan_.uses_dots) {
      if (!plan_.packs_a) {
        const Index next = height_ * a.rows.stride;
        // Short rows are asked for a few tiles ahead, and long ones further along.
        const Index ahead = k_range.size() * element_ >= 4096
                                ? 512
                                : next * ceil_div(1024, k_range.size() * element_);
        return {a.at(rows.begin, k_range.begin), a.rows.stride, 0, next, ahead};
      }
      const Index line = pack_lines(a.transposed(), k_range, rows, task_.room);
      return {task_.room, line, 0, height_ * line, 0};
    }
    const Index tile_bytes = height_ * element_;
    if (!plan_.packs_a) {
      const Index stride = a.columns.stride;
      // Short columns are asked for some columns ahead, and long ones further down.
      const Index columns =
          std::min(k_range.size(), ceil_div(4096, std::max<Index>(stride, 1)) + 15);
      const Index rows_ahead = task_.columns.size() > width_ ? plan_.mc : 4 * height_;
      const Index ahead =
          task_.rows.size() <= 2 * plan_.mc ? columns * stride : rows_ahead * element_;
      return {a.at(rows.begin, k_range.begin), stride, 0, tile_bytes, ahead};
    }
    if (rows.size() == a.rows.extent && is_widened_as_one(a, product_))
      return {task_.room, widen_as_one(a, k_range, task_.room), 0, tile_bytes, 0};
    const Index width = std::min(height_, round_up(rows.size(), kernels_.lanes));
    const bool goes_down =
        k_range.size() <= 2 * tuning::streams && task_.rows.size() > 2 * plan_.mc;
    kernels_.pack({a, rows, k_range, width, task_.room, goes_down && a.type != product_.c.type});
    return {task_.room, width * element_, 0, k_range.size() * tile_bytes, 8 * tile_bytes};
  }

  [[nodiscard]] Walk walk_of_b(Span k_range, Span columns) const {
    const Operand& b = product_.b;
    std::byte* room = task_.room + plan_.a_bytes;
    if (!plan_.packs_b) {
      const Index next = width_ * b.columns.stride;
      return {b.at(k_range.begin, columns.begin), b.rows.stride, b.columns.stride, next, next};
    }
    if (plan_.uses_dots || b.rows.is_closer_than(b.columns)) {
      const Index line = pack_lines(b, k_range, columns, room);
      return {room, element_, line, width_ * line, width_ * line};
    }
    if (columns.size() == b.columns.extent && is_widened_as_one(b.transposed(), product_))
      return {room, widen_as_one(b.transposed(), k_range, room), element_, width_ * element_, 0};
    kernels_.pack({b.transposed(), columns, k_range, width_, room});
    const Index next = k_range.size() * width_ * element_;
    return {room, width_ * element_, element_, next, next};
  }

  /// Makes each column of a block contiguous, and returns the bytes from one to the next.
  [[nodiscard]] Index pack_lines(const Operand& operand, Span rows, Span columns,
                                 std::byte* room) const {
    if (rows.size() == operand.rows.extent && is_widened_as_one(operand, product_))
      return widen_as_one(operand, columns, room);
    const Index line = round_up(rows.size() * element_, cache_line_bytes);
    kernels_.pack({operand, rows, columns, line / element_, room});
    return line;
  }

  /// The same for whole columns of an operand that is_widened_as_one().
  [[nodiscard]] Index widen_as_one(const Operand& operand, Span columns, std::byte* room) const {
    const Index size = operand.rows.extent * columns.size();
    const Index stored = element_bytes(operand.type);
    const Operand run{
        operand.at(0, columns.begin), operand.type, false, {size, stored}, {1, size * stored}};
    kernels_.pack({run, {0, size}, {0, 1}, size, room});
    return operand.rows.extent * element_;
  }

  /// A panel of B stays in the first-level cache while it meets all the rows.
  void macro_kernel(const Tiles& block, Index rows, Index columns) const {
    const Index whole = rows / height_;
    const Index rest = rows - whole * height_;
    const Index whole_across = columns / width_;
    const auto multiply = [&](Index row_tile, Index column_tile, Index count, Index tile_rows,
                              bool goes_down) {
      Tiles tiles = block;
      tiles.a.data += row_tile * block.a.next;
      tiles.b.data += column_tile * block.b.next;
      tiles.c.data += row_tile * block.c.next + column_tile * width_ * block.c.column;
      (goes_down ? tiles.b : tiles.a).next = 0;
      if (!goes_down) tiles.c.next = tiles.c.ahead = width_ * block.c.column;
      tiles.count = count;
      tiles.rows = static_cast<int>(tile_rows);
      tiles.columns = static_cast<int>(std::min(width_, columns - column_tile * width_));
      (plan_.uses_dots ? kernels_.dot_products[tiles.columns - 1]
                       : kernels_.outer_products_for(tiles))(tiles);
    };
    // Few rows would make short calls, so those go across as much of B and C as stays in the cache.
    const Index column_tile_bytes = (rows + block.k) * width_ * element_;
    const Index most_across =
        rows <= height_ ? whole_across : tuning::nearby_bytes / column_tile_bytes;
    Index across = 0;
    if (!plan_.uses_dots && std::min(most_across, whole_across) > (rows - 1) / height_) {
      for_each_tile({0, whole_across}, most_across, [&](Span some) {
        for (Index down = 0; down * height_ < rows; ++down)
          multiply(down, some.begin, some.size(), down < whole ? height_ : rest, false);
      });
      across = whole_across;
    }
    for (; across * width_ < columns; ++across) {
      if (whole > 0) multiply(0, across, whole, height_, true);
      if (rest > 0) multiply(whole, across, 1, rest, true);
    }
  }

  const HostTask& task_;
  const HostKernels& kernels_;
  const Blocking& plan_;
  const Product& product_;
  Index element_;
  Index height_;
  Index width_;
};

}  // namespace

void multiply_blocks(const HostTask& task) { BlockLoops(task).run(); }

}  // namespace longstride::detail::gemm
