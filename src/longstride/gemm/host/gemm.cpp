#include <longstride/gemm/host/gemm.hpp>

#include <longstride/gemm/host/blocks.hpp>
#include <longstride/gemm/tuning.hpp>

namespace longstride::detail::gemm {

Index workers_for_cycles(const HostExecutor& host, double cycles) {
  return host.workers_for(static_cast<Index>(std::min(cycles / tuning::cycles_worth_a_thread, 1e6)),
                          1);
}

HostGemm::HostGemm(const Product& product, const HostExecutor& host, arch::InstructionSet set)
    : product_(product),
      host_(host),
      kernels_(host_kernels(product.c.type, set)),
      blocking_(orient(kernels_, product_)) {
  if (const Index workers = workers_for_cycles(host, blocking_.cycles); workers > 1)
    share_among(workers);
}

void HostGemm::share_among(Index workers) {
  const Index m = product_.m();
  const Index n = product_.n();
  const Index k = product_.k();
  if (m * n <= tuning::most_split_elements &&
      k >= workers * std::max({m, n, tuning::least_split_k})) {
    splits_ = workers;
    blocking_ = choose_blocking(kernels_, product_, m, n, ceil_div(k, splits_) + tuning::k_granule);
    return;
  }
  // In place, a task must own whole rows.
  double least = 0;
  for (Index across = 1; across <= (product_.in_place ? 1 : workers); ++across) {
    if (workers % across != 0) continue;
    const Index down = workers / across;
    const Index rows = granular_share(m, kernels_.lanes, down, 0).size();
    const Index columns = granular_share(n, kernels_.nr, across, 0).size();
    const Blocking blocking = choose_blocking(kernels_, product_, rows, columns, k);
    // Each task also brings its own rows of A and columns of B from memory.
    const double cycles = blocking.cycles + static_cast<double>(rows + columns) *
                                                static_cast<double>(k * kernels_.element_bytes) /
                                                16;
    if (across > 1 && cycles >= least) continue;
    least = cycles;
    blocking_ = blocking;
    tasks_down_ = down;
    tasks_across_ = across;
  }
}

void HostGemm::run(const Product& target, const SplitK& split, std::byte* panels) const {
  const Index blocks = tasks_down_ * tasks_across_;
  host_.run("longstride::gemm::blocks", blocks * split.splits, [&](Index which) {
    const Index block = which % blocks;
    HostTask task{kernels_,
                  blocking_,
                  target,
                  granular_share(target.m(), kernels_.lanes, tasks_down_, block % tasks_down_),
                  granular_share(target.n(), kernels_.nr, tasks_across_, block / tasks_down_),
                  split.range_of(target.k(), tuning::k_granule, which / blocks),
                  panels + which * blocking_.bytes()};
    task.product.c.data += which / blocks * split.bytes_apart;
    multiply_blocks(task);
  });
}

}  // namespace longstride::detail::gemm
