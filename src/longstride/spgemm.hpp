#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/core/plan_handle.hpp>
#include <longstride/core/region.hpp>

#include <longstride/spgemm/plan.hpp>
#include <longstride/unchecked.hpp>
#include <longstride/workspace.hpp>

namespace longstride {
namespace detail::spgemm {

template <class C, class Exec>
C new_product(const char* function, const Exec& exec, const SpgemmAnalysis& plan, const Csr& a,
              const Csr& b, Target target,
              const typename WritableCsr<C>::offsets_view& offsets = {}) {
  const auto c =
      allocate_csr<C>(function, exec, a.row_count, b.column_count, plan.entry_count, offsets);
  write_product(exec, plan, a, b, lower_sparse(c), target);
  return SparseTraits<C>::adopt(c);
}

template <class Chosen, class A>
using ProductType = std::conditional_t<std::is_void_v<Chosen>, OwningOf<A>, Chosen>;

template <class C, class Exec>
C single_product(const Exec& exec, const SharedPool& pool, const Csr& a, const Csr& b) {
  const ProfilingRegion region("longstride::spgemm");
  typename WritableCsr<C>::offsets_view offsets;
  const auto result_offsets = [&] {
    if (offsets.size() == 0) offsets = allocate_offsets<C>(exec, a.row_count);
    return IndexArray::of(offsets.data());
  };
  const SpgemmAnalysis plan = analyse_product("spgemm", exec, pool, a, b, result_offsets);
  return new_product<C>("spgemm", exec, plan, a, b, Target::single_use, offsets);
}

}  // namespace detail::spgemm

/// The symbolic phase of C = A B, for products with the same two patterns. It is move-only. Using
/// an empty plan, or one of another device, is an Error.
///
///     const ls::SpgemmPlan plan(exec, a, b);
///     const auto c = plan.multiply(exec, a, b);
///     plan.multiply(exec, a, b, c);  // after the values of a or b have changed
template <detail::SparseMatrix A, detail::SparseMatrix B = A,
          detail::SparseMatrix C = detail::OwningOf<A>,
          detail::ExecutionSpace Exec =
              typename detail::SharedCsr<A>::memory_space::execution_space>
  requires detail::SparseMatrixOn<A, Exec> && detail::SparseMatrixLike<B, A, Exec> &&
           detail::SparseMatrixLike<C, A, Exec>
class SpgemmPlan {
 public:
  /// An empty plan, to be assigned later.
  SpgemmPlan() = default;

  /// Analyses the patterns of `a` and `b`, which need no values yet, and waits for `exec`. The
  /// errors are those of spgemm().
  SpgemmPlan(const Exec& exec, const A& a, const B& b)
      : SpgemmPlan(exec, a, b, detail::SharedPool()) {}

  /// The same with memory from `workspace`. The plan owns that memory, at most about twice its
  /// need, and at its end leaves it to the workspace, if that still exists.
  SpgemmPlan(const Exec& exec, const A& a, const B& b, Workspace& workspace)
      : SpgemmPlan(exec, a, b, workspace.pool()) {}

  /// A new product, with sorted rows. Waits for `exec` to check the patterns, unless they are
  /// unchecked(). Throws StructureError if they are not the analysed ones, and MemoryError if the
  /// product does not fit.
  template <detail::MaybeUncheckedLike<A, Exec> Left, detail::MaybeUncheckedLike<A, Exec> Right>
  [[nodiscard]] C multiply(const Exec& exec, const Left& a, const Right& b) const {
    const detail::ProfilingRegion region("longstride::SpgemmPlan::multiply");
    const detail::spgemm::SpgemmAnalysis& plan = plan_for(exec);
    const detail::Csr left = detail::lower_sparse(a);
    const detail::Csr right = detail::lower_sparse(b);
    detail::spgemm::check_operands("SpgemmPlan::multiply", exec, plan, left, right);
    return detail::spgemm::new_product<C>("SpgemmPlan::multiply", exec, plan, left, right,
                                          detail::spgemm::Target::fresh);
  }

  /// Puts new values into `c`, an earlier product, without sorting its rows again. It allocates
  /// nothing unless `c` shares its columns with an operand. Throws ShapeError or StructureError if
  /// a size or a pattern is not the analysed one, and OverlapError if writing `c` would change an
  /// operand. If both operands are unchecked(), so is `c`, and the call does not wait.
  template <detail::MaybeUncheckedLike<A, Exec> Left, detail::MaybeUncheckedLike<A, Exec> Right,
            detail::SparseMatrixLike<A, Exec> Result>
    requires detail::HasWritableValues<Result>
  void multiply(const Exec& exec, const Left& a, const Right& b, const Result& c) const {
    const detail::ProfilingRegion region("longstride::SpgemmPlan::multiply");
    detail::spgemm::refresh_product(exec, plan_for(exec), detail::lower_sparse(a),
                                    detail::lower_sparse(b), detail::lower_sparse(c));
  }

  /// Trades memory for the speed of new values: where that pays, the plan lists every
  /// multiplication. Returns whether it has such a map. Waits for `exec`. After a StructureError
  /// or a MemoryError the plan is as it was.
  bool map_products(const Exec& exec, const A& a, const B& b) {
    constexpr const char* function = "SpgemmPlan::map_products";
    const detail::ProfilingRegion region("longstride::SpgemmPlan::map_products");
    return detail::spgemm::map_product(function, exec,
                                       plan_.for_work_in(detail::home_of(exec), function),
                                       detail::lower_pattern(a), detail::lower_pattern(b));
  }

  /// A new View with the offsets of the product. Waits for `exec`.
  [[nodiscard]] typename detail::WritableCsr<C>::offsets_view offsets(
      const Exec& exec = Exec()) const {
    const detail::ProfilingRegion region("longstride::SpgemmPlan::offsets");
    const auto& plan = plan_.for_work_in(detail::home_of(exec), "SpgemmPlan::offsets");
    const auto result = detail::allocate_offsets<C>(exec, plan.a.row_count);
    detail::spgemm::write_offsets(exec, plan, detail::IndexArray::of(result.data()));
    return result;
  }

  /// The same into the first elements of `result`. Throws ShapeError if it has too few.
  void offsets(const Exec& exec,
               const typename detail::WritableCsr<C>::offsets_view& result) const {
    constexpr const char* function = "SpgemmPlan::offsets";
    const detail::ProfilingRegion region("longstride::SpgemmPlan::offsets");
    const auto& plan = plan_.for_work_in(detail::home_of(exec), function);
    detail::require_room_for_indices(function, plan.a.row_count + 1,
                                     detail::allocated_size(result));
    detail::spgemm::write_offsets(exec, plan, detail::IndexArray::of(result.data()));
  }

  /// The pairs of a stored entry of A and one of B that meet.
  [[nodiscard]] Index multiplication_count() const {
    return plan_.get("SpgemmPlan::multiplication_count").multiplication_count;
  }
  /// The entries of the product.
  [[nodiscard]] Index entry_count() const {
    return plan_.get("SpgemmPlan::entry_count").entry_count;
  }

 private:
  SpgemmPlan(const Exec& exec, const A& a, const B& b, const detail::SharedPool& pool) {
    const detail::ProfilingRegion region("longstride::SpgemmPlan");
    plan_ = {detail::home_of(exec),
             detail::spgemm::analyse_product("SpgemmPlan", exec, pool, detail::lower_pattern(a),
                                             detail::lower_pattern(b), {})};
    detail::require_index_range("SpgemmPlan", detail::lower_sparse(detail::WritableCsr<C>()),
                                plan_.get("SpgemmPlan").b.column_count, entry_count());
  }

  [[nodiscard]] const detail::spgemm::SpgemmAnalysis& plan_for(const Exec& exec) const {
    return plan_.for_work_in(detail::home_of(exec), "SpgemmPlan::multiply");
  }

  detail::PlanHandle<detail::spgemm::SpgemmAnalysis> plan_;
};

/// Takes the types from the arguments.
template <class Exec, class A, class B>
SpgemmPlan(const Exec&, const A&, const B&) -> SpgemmPlan<A, B, detail::OwningOf<A>, Exec>;

/// Takes the types from the arguments.
template <class Exec, class A, class B>
SpgemmPlan(const Exec&, const A&, const B&, Workspace&)
    -> SpgemmPlan<A, B, detail::OwningOf<A>, Exec>;

/// A B with sorted rows, as a C or by default in the owning form of A's type. `a` and `b` are
/// sparse matrices with one value type. It waits for the size of the product, but not for its
/// values.
///
/// Throws ShapeError if the inner sizes differ, StructureError if an operand is invalid,
/// OverflowError if the index types of C cannot hold the product, and MemoryError if it does not
/// fit.
///
///     const auto coarse = ls::spgemm(exec, r, ls::spgemm(exec, a, p));
template <class C = void, detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> A,
          detail::SparseMatrixLike<A, Exec> B>
  requires detail::SparseMatrixLike<detail::spgemm::ProductType<C, A>, A, Exec>
detail::spgemm::ProductType<C, A> spgemm(const Exec& exec, const A& a, const B& b) {
  return detail::spgemm::single_product<detail::spgemm::ProductType<C, A>>(
      exec, detail::library_pool(), detail::lower_sparse(a), detail::lower_sparse(b));
}

/// The same with working memory from `workspace`, for products that need more than the library
/// keeps.
///
///     ls::Workspace workspace;
///     for (Level& level : levels) level.ap = ls::spgemm(exec, level.a, level.p, workspace);
template <class C = void, detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> A,
          detail::SparseMatrixLike<A, Exec> B>
  requires detail::SparseMatrixLike<detail::spgemm::ProductType<C, A>, A, Exec>
detail::spgemm::ProductType<C, A> spgemm(const Exec& exec, const A& a, const B& b,
                                         Workspace& workspace) {
  return detail::spgemm::single_product<detail::spgemm::ProductType<C, A>>(
      exec, workspace.pool(), detail::lower_sparse(a), detail::lower_sparse(b));
}

}  // namespace longstride
