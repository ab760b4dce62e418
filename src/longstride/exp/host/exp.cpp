#include <longstride/exp/host/exp.hpp>

#include <algorithm>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/elementwise/host/runs.hpp>

namespace longstride::detail::exp {
namespace {

template <class Real>
struct ExpOfOne {
  template <arch::InstructionSet>
  static void run(Real x, Real y, Parts* result) {
    *result = evaluate_exp<Real, double>(x, y);
  }
};

/// Takes a block at a time through the branch-free form, then redoes the rare other elements.
template <class Real>
struct ExpOfRun {
  static constexpr Index block = 128;
  using Pair = Real[2];
  static constexpr Index pair_bytes = bytes_of<Pair>;

  template <arch::InstructionSet>
  static void run(const Odometer::Place& place, const Loop& loop, const Span& portion) {
    alignas(arch::cache_line) Real inputs[2 * block];
    alignas(arch::cache_line) Real outputs[2 * block];
    for_each_tile(portion, block, [&](Span span) {
      std::byte* to = place.output + span.begin * loop.output_stride;
      const std::byte* from = place.input + span.begin * loop.input_stride;
      const bool direct_input = loop.input_stride == pair_bytes && from != to;
      const bool direct_output = loop.output_stride == pair_bytes;
      if (!direct_input)
        copy_strided<Pair>(reinterpret_cast<std::byte*>(inputs), pair_bytes, from,
                           loop.input_stride, span.size());
      evaluate(direct_output ? reinterpret_cast<Real*>(to) : outputs,
               direct_input ? reinterpret_cast<const Real*>(from) : inputs, span.size());
      if (!direct_output)
        copy_strided<Pair>(to, loop.output_stride, reinterpret_cast<std::byte*>(outputs),
                           pair_bytes, span.size());
    });
  }

  static void evaluate(Real* __restrict to, const Real* __restrict from, Index count) {
    const auto store = [to](Index i, const Parts& result) {
      to[2 * i] = static_cast<Real>(result.real);
      to[2 * i + 1] = static_cast<Real>(result.imaginary);
    };
    Index ordinary = 0;
    for (Index i = 0; i < count; ++i) {
      store(i, ordinary_exp<Real, double>(from[2 * i], from[2 * i + 1]));
      ordinary += is_ordinary<double>(from[2 * i], from[2 * i + 1]) ? 1 : 0;
    }
    if (ordinary == count) return;
    for (Index i = 0; i < count; ++i) {
      if (!is_ordinary<double>(from[2 * i], from[2 * i + 1])) {
        store(i, general_exp<double>(from[2 * i], from[2 * i + 1]));
      }
    }
  }
};

}  // namespace

template <class Real>
Parts exp_of_one(Real x, Real y) {
  Parts result{};
  arch::run_with<ExpOfOne<Real>>(arch::best_instruction_set(), x, y, &result);
  return result;
}

template <class Real>
void exp_on_host(const HostExecutor& host, arch::InstructionSet set, const Array& output,
                 const Array& input) {
  Traversal outer(output, input);
  const Loop inner = outer.take(0);
  for_each_run("longstride::exp::runs", host, outer, inner.extent, 2 * output.element_bytes,
               [&](Odometer::Place place, Span portion) {
                 arch::run_with<ExpOfRun<Real>>(set, place, inner, portion);
               });
}

template Parts exp_of_one(float, float);
template Parts exp_of_one(double, double);
template void exp_on_host<float>(const HostExecutor&, arch::InstructionSet, const Array&,
                                 const Array&);
template void exp_on_host<double>(const HostExecutor&, arch::InstructionSet, const Array&,
                                  const Array&);

}  // namespace longstride::detail::exp
