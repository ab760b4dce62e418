#pragma once

// Every kernel. Matrix Market files have a header of their own, since they need Longstride::io.

#include <longstride/add.hpp>
#include <longstride/complex_exp.hpp>
#include <longstride/csr_matrix.hpp>
#include <longstride/deep_copy.hpp>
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
#include <longstride/vector.hpp>
