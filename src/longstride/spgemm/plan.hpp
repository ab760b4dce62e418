#pragma once

#include <longstride/sparse/duplicates.hpp>
#include <longstride/spgemm/factors.hpp>
#include <longstride/spgemm/host/plan.hpp>
#include <longstride/spgemm/learned_hash.hpp>
#include <longstride/spgemm/product_map.hpp>
#include <longstride/spgemm/team/plan.hpp>

namespace longstride::detail::spgemm {

struct SpgemmAnalysis : ProductSize {
  /// Of all that a numeric phase writes besides C, so that several may run at once.
  SharedPool pool;
  Queue queue;  ///< Of the symbolic phase.
  Inspection a;
  Inspection b;
  MergedRows merged_a;
  MergedRows merged_b;
  /// One of the two, unless the product has no entry.
  HostProductPlan on_host;
  TeamProductPlan on_teams;
  ProductMap map;
  /// Of the offsets and columns of C, once a call has needed it.
  LearnedHash product_hash;
};

/// The symbolic phase. With `result_offsets` it serves only that one product, and needs less
/// memory. Without them, `workspace` may be null.
template <class Exec>
SpgemmAnalysis analyse_product(const char* function, const Exec& exec, const SharedPool& workspace,
                               Csr a, Csr b, const ResultOffsets& result_offsets);

/// Throws StructureError unless A and B have the analysed patterns.
template <class Exec>
void check_operands(const char* function, const Exec& exec, const SpgemmAnalysis& plan,
                    const Csr& a, const Csr& b);

/// Gives `plan` a map where that pays, and returns whether it has one.
template <class Exec>
bool map_product(const char* function, const Exec& exec, SpgemmAnalysis& plan, Csr a, Csr b);

/// Of the product. Waits for `exec`.
template <class Exec>
void write_offsets(const Exec& exec, const SpgemmAnalysis& plan, IndexArray offsets);

/// The numeric phase, into a new C.
template <class Exec>
void write_product(const Exec& exec, const SpgemmAnalysis& plan, Csr a, Csr b, const Csr& c,
                   Target target);

/// The numeric phase, into a C that an earlier one made.
template <class Exec>
void refresh_product(const Exec& exec, const SpgemmAnalysis& plan, Csr a, Csr b, Csr c);

}  // namespace longstride::detail::spgemm
