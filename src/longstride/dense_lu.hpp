#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/core/allocate.hpp>
#include <longstride/core/native.hpp>
#include <longstride/core/plan_handle.hpp>
#include <longstride/core/region.hpp>
#include <longstride/dense_lu/plan.hpp>
#include <longstride/errors.hpp>

namespace longstride {
namespace detail::dense_lu {

/// Square matrices with the count first, or one matrix.
template <class View, class Exec>
concept BlocksOn = AnyView<View> && (View::rank() == 2 || View::rank() == 3) &&
                   Computable<Native<ElementOf<View>>> && UsableOn<View, Exec>;

template <class View, class Blocks, class Exec>
concept RightSidesOf =
    AnyView<View> && (View::rank() + 1 >= Blocks::rank()) && (View::rank() <= 3) &&
    UsableOn<View, Exec> && std::is_same_v<Native<ElementOf<View>>, Native<ElementOf<Blocks>>>;

template <class Blocks>
inline constexpr ScalarType type_of = scalar_type_of<Native<ElementOf<Blocks>>>;

}  // namespace detail::dense_lu

/// LU factors, with partial pivoting, of a batch of small dense matrices. It keeps its own copy,
/// and is move-only. Using an empty one, or one of another device, is an Error.
///
///     const ls::DenseLu lu(exec, blocks);  // (count, w, w)
///     lu.solve(exec, b, x);                // (count, w)
template <detail::AnyView Blocks, detail::ExecutionSpace Exec = typename Blocks::execution_space>
  requires detail::dense_lu::BlocksOn<Blocks, Exec>
class DenseLu {
 public:
  /// Empty factors, to be assigned later.
  DenseLu() = default;

  /// Factors `blocks`, a View of (count, w, w) with any strides, or one matrix of (w, w) that
  /// serves every right side. Waits for `exec`. Throws ShapeError if the matrices are not square,
  /// MemoryError if the factors do not fit, and SingularError with the first matrix that has a zero
  /// pivot or factors that are not finite.
  DenseLu(const Exec& exec, const Blocks& blocks) {
    const detail::ProfilingRegion region("longstride::DenseLu");
    plan_ = {detail::home_of(exec),
             detail::dense_lu::make_factors(exec, detail::dense_lu::type_of<Blocks>,
                                            detail::lower(blocks))};
  }

  /// Solves with each matrix, and does not wait. `b` and `x` are (count, w) or (count, w, columns),
  /// or for one matrix also (w), with any strides, and `x` may be `b`. Throws ShapeError if their
  /// extents do not fit, and OverlapError if they share elements in any other way.
  template <detail::dense_lu::RightSidesOf<Blocks, Exec> B,
            detail::dense_lu::RightSidesOf<Blocks, Exec> X>
    requires(detail::WritableView<X> && detail::SameElementAndRank<B, X>)
  void solve(const Exec& exec, const B& b, const X& x) const {
    const detail::ProfilingRegion region("longstride::DenseLu::solve");
    detail::dense_lu::solve_with(exec, plan_.for_work_in(detail::home_of(exec), "DenseLu::solve"),
                                 detail::lower(b), detail::lower(x));
  }

  /// Factors other matrices of the same extents, and waits for `exec`. The errors are the
  /// constructor's, and after one the factors are as they were. The first call allocates room for
  /// a second set.
  template <detail::dense_lu::BlocksOn<Exec> Same>
    requires detail::SameElementAndRank<Same, Blocks>
  void update_values(const Exec& exec, const Same& blocks) {
    const detail::ProfilingRegion region("longstride::DenseLu::update_values");
    detail::dense_lu::update_factors(
        exec, plan_.for_work_in(detail::home_of(exec), "DenseLu::update_values"),
        detail::lower(blocks));
  }

 private:
  detail::PlanHandle<detail::dense_lu::Factors> plan_;
};

/// Takes the types from the arguments.
template <class Exec, class Blocks>
DenseLu(const Exec&, const Blocks&) -> DenseLu<Blocks, Exec>;

/// Inverts each of `blocks`, which are as for DenseLu, and waits for `exec`. `inverses` may be
/// `blocks`.
///
/// Throws ShapeError if the extents do not fit, OverlapError if the two share elements in any other
/// way, and SingularError as DenseLu does. The place of each singular matrix in `inverses` is
/// then unchanged, and all others are inverted.
///
///     ls::invert(exec, blocks, blocks);
template <detail::ExecutionSpace Exec, detail::dense_lu::BlocksOn<Exec> Blocks,
          detail::dense_lu::BlocksOn<Exec> Inverses>
  requires(detail::WritableView<Inverses> && detail::SameElementAndRank<Blocks, Inverses>)
void invert(const Exec& exec, const Blocks& blocks, const Inverses& inverses) {
  const detail::ProfilingRegion region("longstride::invert");
  detail::dense_lu::invert_blocks(exec, detail::dense_lu::type_of<Blocks>, detail::lower(blocks),
                                  detail::lower(inverses));
}

}  // namespace longstride
