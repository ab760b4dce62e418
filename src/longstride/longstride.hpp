#pragma once

/// \mainpage
/// All public names are in the namespace longstride, and the examples call it `ls`.
/// `longstride/longstride.hpp` includes every kernel. Matrix Market files have a header of their
/// own, since they need Longstride::io. The manual's `contract.md` says what every call promises.

/// \namespace longstride
/// Kokkos kernels that are right at every size and stride.

#include <longstride/add.hpp>
#include <longstride/assembly.hpp>
#include <longstride/complex_exp.hpp>
#include <longstride/csr_matrix.hpp>
#include <longstride/deep_copy.hpp>
#include <longstride/dense_lu.hpp>
#include <longstride/diagonal.hpp>
#include <longstride/errors.hpp>
#include <longstride/exp.hpp>
#include <longstride/fill.hpp>
#include <longstride/gemm.hpp>
#include <longstride/incomplete_lu.hpp>
#include <longstride/loops.hpp>
#include <longstride/permuted.hpp>
#include <longstride/spgemm.hpp>
#include <longstride/spmv.hpp>
#include <longstride/transpose.hpp>
#include <longstride/triangular_solver.hpp>
#include <longstride/unchecked.hpp>
#include <longstride/vector.hpp>
#include <longstride/workspace.hpp>
