#pragma once

#include <longstride/arch/host/instruction_set.hpp>
#include <longstride/core/array.hpp>
#include <longstride/core/host_executor.hpp>
#include <longstride/exp/evaluate.hpp>

namespace longstride::detail::exp {

/// Compiled into the library, out of the reach of a caller's -ffast-math.
template <class Real>
Parts exp_of_one(Real x, Real y);

/// The arrays hold pairs of Real, and are disjoint or identical.
template <class Real>
void exp_on_host(const HostExecutor& host, arch::InstructionSet set, const Array& output,
                 const Array& input);

}  // namespace longstride::detail::exp
