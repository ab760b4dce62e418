#pragma once

// Gustavson's method on host threads. Each entry's products are added in the order they are
// stored, so values repeat bit for bit with any number of threads.

#include <functional>

#include <longstride/core/host_executor.hpp>
#include <longstride/spgemm/factors.hpp>
#include <longstride/spgemm/host/plan.hpp>

namespace longstride::detail::spgemm {

using Borrow = std::function<Lease(const char* label, Index bytes)>;

/// The symbolic phase.
ProductSize count_on_host(const HostExecutor& host, const Borrow& borrow, const Operands& operands,
                          HostProductPlan& plan);

void write_planned_offsets(const HostExecutor& host, const HostProductPlan& plan,
                           IndexArray offsets);

bool has_planned_offsets(const HostExecutor& host, const HostProductPlan& plan, IndexArray offsets);

/// The numeric phase. It sets the offsets of a new C, if that has any.
void multiply_on_host(const HostExecutor& host, const Borrow& borrow, const HostProductPlan& plan,
                      const Operands& operands, const Csr& c, Target target);

}  // namespace longstride::detail::spgemm
