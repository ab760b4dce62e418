#include <longstride/gemm/host/batch.hpp>

#include <longstride/gemm/host/blocks.hpp>
#include <longstride/gemm/host/interleaved_loops.hpp>
#include <longstride/gemm/host/slab_loops.hpp>
#include <longstride/gemm/tuning.hpp>

namespace longstride::detail::gemm {
namespace {

double elements_of(const Operand& operand) {
  return static_cast<double>(operand.rows.extent * operand.columns.extent);
}

/// Whether most of the batch's elements have another matrix as their nearest neighbour.
bool lies_side_by_side(const Product& batch) {
  double excess = 0;
  for (const Operand& operand : {batch.a, batch.b, batch.c}) {
    const Axis& matrices = operand.matrices;
    if (is_shared(operand)) continue;
    const bool is_fastest =
        matrices.is_closer_than(operand.rows) && matrices.is_closer_than(operand.columns);
    excess += is_fastest ? elements_of(operand) : -elements_of(operand);
  }
  return excess > 0;
}

}  // namespace

HostBatch::HostBatch(const Product& batch, const HostExecutor& host, arch::InstructionSet set)
    : batch_(batch),
      host_(host),
      kernels_(host_kernels(batch.c.type, set)),
      blocking_(orient(kernels_, batch_)),
      bytes_per_worker_(blocking_.bytes()) {
  const Index count = batch.count();
  const double elements = elements_of(batch.a) + elements_of(batch.b) + elements_of(batch.c);
  const double moving_cycles = elements * static_cast<double>(kernels_.element_bytes) / 16;
  double cycles = blocking_.cycles + tuning::block_start_cycles;
  for (const Product& candidate : {batch, batch.transposed()}) {
    if (!SlabLoops::can_take(kernels_, candidate)) continue;
    const SlabLoops slabs(kernels_, candidate);
    if (slabs.cycles() >= cycles) continue;
    method_ = BatchMethod::slabs;
    batch_ = candidate;
    cycles = slabs.cycles();
    bytes_per_worker_ = slabs.bytes();
  }
  workers_ = workers_for_cycles(host, static_cast<double>(count) * (cycles + moving_cycles));

  // Interleaving a product that lies otherwise takes about a cycle for each element.
  const bool is_tiny = method_ == BatchMethod::blocks && elements < tuning::block_start_cycles;
  if ((is_tiny || lies_side_by_side(batch)) && 2 * count >= workers_ * kernels_.lanes) {
    method_ = BatchMethod::interleaved;
    batch_ = batch;
    bytes_per_worker_ = InterleavedLoops(kernels_, batch_).bytes();
    return;
  }
  workers_ = std::min(workers_, count);
  // Threads that share one product lose about a quarter of their speed.
  const Index sharers = workers_for_cycles(host, blocking_.cycles);
  is_balanced_ = sharers == 1 || 3 * sharers * ceil_div(count, workers_) <= 4 * count;
}

void HostBatch::run(std::byte* panels) const {
  const Index granule = method_ == BatchMethod::interleaved ? kernels_.lanes : 1;
  host_.run("longstride::gemm::batch", workers_, [&](Index worker) {
    multiply(granular_share(batch_.count(), granule, workers_, worker),
             panels + worker * bytes_per_worker_);
  });
}

void HostBatch::multiply(Span matrices, std::byte* room) const {
  if (method_ == BatchMethod::interleaved)
    return InterleavedLoops(kernels_, batch_).run(matrices, room);
  if (method_ == BatchMethod::slabs) return SlabLoops(kernels_, batch_).run(matrices, room);
  const Span rows{0, batch_.m()};
  const Span columns{0, batch_.n()};
  const Span k_range{0, batch_.k()};
  for (Index which = matrices.begin; which < matrices.end; ++which)
    multiply_blocks({kernels_, blocking_, batch_.single(which), rows, columns, k_range, room});
}

}  // namespace longstride::detail::gemm
