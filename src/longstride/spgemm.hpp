#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <type_traits>

#include <longstride/sparse/traits.hpp>
#include <longstride/spgemm/plan.hpp>

namespace longstride {
namespace detail {

template <class C, class Exec>
C new_product(const char* function, const Exec& exec, const SpgemmAnalysis& plan, const Csr& a,
              const Csr& b) {
  const auto c = allocate_csr<C>(function, exec, a.row_count, b.column_count, plan.entry_count);
  write_product(exec, plan, a, b, lower_sparse(c));
  return SparseTraits<C>::adopt(c);
}

template <class Chosen, class A>
using ProductType = std::conditional_t<std::is_void_v<Chosen>, OwningOf<A>, Chosen>;

}  // namespace detail

/// The symbolic phase of C = A B, for products with the same two patterns. It is move-only, and
/// serves one call at a time.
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

  /// Waits for `exec`. Throws OverflowError if the index types of C cannot hold the product.
  SpgemmPlan(const Exec& exec, const A& a, const B& b)
      : plan_(std::make_unique<detail::SpgemmAnalysis>(detail::analyse_product(
            "SpgemmPlan", exec, detail::lower_sparse(a), detail::lower_sparse(b)))) {
    detail::require_index_range("SpgemmPlan", detail::lower_sparse(detail::WritableCsr<C>()),
                                plan_->b.column_count, plan_->entry_count);
  }

  /// A new product, with sorted rows. Waits for `exec` to check the patterns.
  template <detail::SparseMatrixLike<A, Exec> Left, detail::SparseMatrixLike<A, Exec> Right>
  [[nodiscard]] C multiply(const Exec& exec, const Left& a, const Right& b) const {
    const detail::Csr left = detail::lower_sparse(a);
    const detail::Csr right = detail::lower_sparse(b);
    detail::check_factors(exec, plan(), left, right);
    return detail::new_product<C>("SpgemmPlan::multiply", exec, plan(), left, right);
  }

  /// Puts new values into an earlier product, and allocates nothing.
  template <detail::SparseMatrixLike<A, Exec> Left, detail::SparseMatrixLike<A, Exec> Right,
            detail::SparseMatrixLike<A, Exec> Result>
    requires detail::HasWritableValues<Result>
  void multiply(const Exec& exec, const Left& a, const Right& b, const Result& c) const {
    detail::refresh_product(exec, plan(), detail::lower_sparse(a), detail::lower_sparse(b),
                            detail::lower_sparse(c));
  }

  [[nodiscard]] Index multiplication_count() const { return plan().multiplication_count; }
  [[nodiscard]] Index entry_count() const { return plan().entry_count; }

 private:
  [[nodiscard]] const detail::SpgemmAnalysis& plan() const {
    detail::require_plan("SpgemmPlan", plan_.get());
    return *plan_;
  }

  std::unique_ptr<detail::SpgemmAnalysis> plan_;
};

template <class Exec, class A, class B>
SpgemmPlan(const Exec&, const A&, const B&) -> SpgemmPlan<A, B, detail::OwningOf<A>, Exec>;

/// A B with sorted rows, as a C or by default in the owning form of A's type. Waits for `exec`.
template <class C = void, detail::ExecutionSpace Exec, detail::SparseMatrixOn<Exec> A,
          detail::SparseMatrixLike<A, Exec> B>
  requires detail::SparseMatrixLike<detail::ProductType<C, A>, A, Exec>
detail::ProductType<C, A> spgemm(const Exec& exec, const A& a, const B& b) {
  const detail::Csr left = detail::lower_sparse(a);
  const detail::Csr right = detail::lower_sparse(b);
  return detail::new_product<detail::ProductType<C, A>>(
      "spgemm", exec, detail::analyse_product("spgemm", exec, left, right), left, right);
}

}  // namespace longstride
