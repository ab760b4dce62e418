#pragma once

// Each phase of Kokkos Kernels' sparse calls, as this source compiles it: with or without the
// hooks.

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_spadd.hpp>
#include <KokkosSparse_spgemm.hpp>
#include <KokkosSparse_spiluk.hpp>
#include <KokkosSparse_sptrsv.hpp>

#include "support/sparse.hpp"

#if KOKKOSKERNELS_VERSION < 40600
namespace sparse = KokkosSparse::Experimental;
#else
namespace sparse = KokkosSparse;
#endif

namespace longstride::tests {

using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<std::size_t, int, double, Exec,
                                                                Memory, Memory>;
template <class T>
using Array = Kokkos::View<T*, Kokkos::LayoutLeft, Exec::device_type>;

struct Square {
  int size;
  Array<std::size_t> offsets;
  Array<int> columns;
  Array<double> values;
};

struct Phases {
  void (*analyse_product)(Handle&, const Square& a, const Square& b, Square& c);
  void (*multiply)(Handle&, const Square& a, const Square& b, Square& c);
  void (*analyse_sum)(Handle&, const Square& a, const Square& b, Square& c);
  void (*add)(Handle&, const Square& a, const Square& b, Square& c);  ///< 2 A - B.
  void (*analyse_factors)(Handle&, int level, const Square& a, Square& l, Square& u);
  void (*factor)(Handle&, int level, const Square& a, Square& l, Square& u);
  void (*analyse_triangle)(Handle&, const Square&);
  void (*solve)(Handle&, const Square&, const Array<double>& b, const Array<double>& x);
};

/// Each source has its own. They call only what the hooks overload, so that no linker merges them.
constexpr Phases phases_here{
    [](Handle& handle, const Square& a, const Square& b, Square& c) {
      sparse::spgemm_symbolic(&handle, a.size, a.size, a.size, a.offsets, a.columns, false,
                              b.offsets, b.columns, false, c.offsets, true);
    },
    [](Handle& handle, const Square& a, const Square& b, Square& c) {
      sparse::spgemm_numeric(&handle, a.size, a.size, a.size, a.offsets, a.columns, a.values, false,
                             b.offsets, b.columns, b.values, false, c.offsets, c.columns, c.values);
    },
    [](Handle& handle, const Square& a, const Square& b, Square& c) {
      sparse::spadd_symbolic(Exec(), &handle, a.size, a.size, a.offsets, a.columns, b.offsets,
                             b.columns, c.offsets);
    },
    [](Handle& handle, const Square& a, const Square& b, Square& c) {
      sparse::spadd_numeric(Exec(), &handle, a.size, a.size, a.offsets, a.columns, a.values, 2.0,
                            b.offsets, b.columns, b.values, -1.0, c.offsets, c.columns, c.values);
    },
    [](Handle& handle, int level, const Square& a, Square& l, Square& u) {
      sparse::spiluk_symbolic(&handle, level, a.offsets, a.columns, l.offsets, l.columns, u.offsets,
                              u.columns);
    },
    [](Handle& handle, int level, const Square& a, Square& l, Square& u) {
      sparse::spiluk_numeric(&handle, level, a.offsets, a.columns, a.values, l.offsets, l.columns,
                             l.values, u.offsets, u.columns, u.values);
    },
    [](Handle& handle, const Square& a) {
      sparse::sptrsv_symbolic(Exec(), &handle, a.offsets, a.columns);
    },
    [](Handle& handle, const Square& a, const Array<double>& b, const Array<double>& x) {
      Exec exec;
      sparse::sptrsv_solve(exec, &handle, a.offsets, a.columns, a.values, b, x);
    }};

Phases unhooked_phases();

}  // namespace longstride::tests
