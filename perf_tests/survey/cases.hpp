#pragma once

#include <sstream>

#include "common/trial.hpp"

// The cases of the surveys. scripts/survey draws them, and names each so that the name says all.
namespace longstride::benchmarks {

struct Entrant {
  std::string operation;
  std::string contender;
  std::function<Trial()> prepare;
};

/// Longstride comes before its peers in each operation. The entrants share and own the data.
using Entrants = std::vector<Entrant>;

/// Such as double:55x1958730x3:NT:beta1. With :pad3, each leading dimension is 3 longer.
Entrants open_gemm(const std::string& input);
/// The same in `double`, with Kokkos Kernels among the peers.
Entrants open_gemm_of_kokkos_kernels(const std::string& input);
/// As open_gemm(), under a name of its own.
Entrants open_square(const std::string& input);
/// Such as float_into_double:300x200x100:NT. After half_into_float or bhalf_into_float, :gathered
/// may follow.
Entrants open_mixed(const std::string& input);
/// Such as float:1000x3x4x5:left, for the count, m, n, k and the layout. With :shared, all share A.
Entrants open_batch(const std::string& input);
/// Such as random:1000x8, for the count and the width. The other kinds are hilbert and graded.
Entrants open_dense_lu(const std::string& input);
/// Such as 8_bytes:300x200x1250:2,0,1: a row-major array, and the order of its axes in the result.
Entrants open_permutation(const std::string& input);
/// A generator, after upper: for the upper triangle.
Entrants open_solve(const std::string& input);
/// A generator.
Entrants open_ilu(const std::string& input);
/// A level of fill, a colon and a generator.
Entrants open_fill(const std::string& input);
/// Such as hexahedra:40:3:shuffled, for the cells along a side and the unknowns of a node. The
/// other kind is tetrahedra, and the other order is ordered.
Entrants open_assembly(const std::string& input);
/// One generator to square, or two with * between them. ^T after one transposes it.
Entrants open_spgemm(const std::string& input);

/// gemm:, vectors:, spmv: or plans:, and then a product, a length or a generator.
Entrants open_calls(const std::string& input);
/// gemm:, vectors:, spmv:, solve:, ilu:, spgemm: or add:, and then a case of that kind.
Entrants open_hooks(const std::string& input);

/// The same trial as a queue of calls.
Trial queued(Trial trial);

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

inline std::vector<Index> numbers_in(const std::string& text, char separator) {
  std::vector<Index> numbers;
  for (const std::string& part : split(text, separator)) numbers.push_back(std::stoll(part));
  return numbers;
}

}  // namespace longstride::benchmarks
