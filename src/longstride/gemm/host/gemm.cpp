#include <longstride/gemm/host/gemm.hpp>

#include <longstride/gemm/host/blocks.hpp>

namespace longstride::detail {
namespace {

/// Tasks begin at multiples of these, so that only the last has a partial micro-tile.
constexpr Index row_granule = 48;
constexpr Index column_granule = 24;

/// Vectors run down the rows of C: those should be many, and close in memory.
bool prefers_transpose(const Product& product) {
  if (product.in_place) return false;
  if (std::min(product.m(), product.n()) < 16) return product.m() < product.n();
  return !product.c.rows.is_closer_than(product.c.columns);
}

void multiply_blocks(arch::InstructionSet set, const HostTask& task) {
  switch (task.product.c.type) {
    case ScalarType::float32:
      return arch::run_with<MultiplyBlocks<float, false>>(set, task);
    case ScalarType::float64:
      return arch::run_with<MultiplyBlocks<double, false>>(set, task);
    case ScalarType::complex64:
      return arch::run_with<MultiplyBlocks<float, true>>(set, task);
    default:
      return arch::run_with<MultiplyBlocks<double, true>>(set, task);
  }
}

}  // namespace

HostGemm::HostGemm(const Product& product, const HostExecutor& host, arch::InstructionSet set)
    : product_(prefers_transpose(product) ? product.transposed() : product),
      host_(host),
      set_(set) {
  const Index m = product_.m();
  const Index n = product_.n();
  const Index k = product_.k();
  const Index padded_work = saturating_product(std::max<Index>(m, 8) * std::max<Index>(n, 8), k);
  const Index workers = host.workers_for(padded_work, Index{1} << 17);
  if (m * n <= Index{256} * 256 && k >= workers * std::max({m, n, 2 * block_depth})) {
    parts_ = workers;
    return;
  }
  // Packing costs a task its height plus its width. In place, a task must own whole rows.
  const auto packing = [&](Index across) { return m / (workers / across) + n / across; };
  for (Index across = 2; across <= workers && !product.in_place; ++across) {
    if (workers % across == 0 && packing(across) < packing(tasks_across_)) tasks_across_ = across;
  }
  tasks_down_ = workers / tasks_across_;
}

// Sized for double; a complex element takes two steps of depth, and in A two rows as well.
Index HostGemm::bytes_of_a() const {
  return std::min(block_rows, round_up(2 * product_.m(), row_granule)) *
         std::min(block_depth, 2 * product_.k()) * bytes_of<double>;
}

Index HostGemm::bytes_of_b() const {
  const Index columns = ceil_div(ceil_div(product_.n(), column_granule), tasks_across_);
  return std::min(block_columns, columns * column_granule) *
         std::min(block_depth, 2 * product_.k()) * bytes_of<double>;
}

Index HostGemm::panel_bytes() const {
  return tasks_down_ * tasks_across_ * parts_ * (bytes_of_a() + bytes_of_b());
}

void HostGemm::run(const Product& target, const DepthSplit& split, std::byte* panels) const {
  const Index blocks = tasks_down_ * tasks_across_;
  host_.run("longstride::gemm::blocks", blocks * split.parts, [&](Index which) {
    std::byte* mine = panels + which * (bytes_of_a() + bytes_of_b());
    HostTask task{
        target,
        granular_share(target.m(), row_granule, tasks_down_, which % tasks_down_),
        granular_share(target.n(), column_granule, tasks_across_, which % blocks / tasks_down_),
        split.depths(target.k(), block_depth, which / blocks),
        mine,
        mine + bytes_of_a()};
    task.product.c.data += which / blocks * split.bytes_apart;
    multiply_blocks(set_, task);
  });
}

}  // namespace longstride::detail
