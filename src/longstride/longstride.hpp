#pragma once

// Every kernel. Matrix Market files have a header of their own, since they need Longstride::io.

#include <longstride/complex_exp.hpp>
#include <longstride/csr_matrix.hpp>
#include <longstride/deep_copy.hpp>
#include <longstride/errors.hpp>
#include <longstride/exp.hpp>
#include <longstride/fill.hpp>
#include <longstride/gemm.hpp>
#include <longstride/loops.hpp>
#include <longstride/spgemm.hpp>
#include <longstride/transpose.hpp>
#include <longstride/triangular_solver.hpp>
