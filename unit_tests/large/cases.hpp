#pragma once

#include <longstride/core/host_memory.hpp>
#include "support/device.hpp"

// Large cases, which the sweeps and the soak share. Each makes position-dependent input, poisons
// the output and the cells around it, and returns the number of wrong cells. They verify on the
// device with plain Kokkos loops and their own arithmetic.
namespace longstride::tests {

/// The nightly run sets this; otherwise sweeps take one size just beyond each boundary.
inline bool sweeps_everything() { return environment("LONGSTRIDE_SWEEP") == "full"; }

#define LONGSTRIDE_NEEDS_MEMORY(bytes)                                \
  if ((bytes) > usable_memory())                                      \
  GTEST_SKIP() << "needs " << detail::format_bytes(bytes) << ", has " \
               << detail::format_bytes(usable_memory())

/// Differs between places that are any power of two apart, nearly always.
KOKKOS_INLINE_FUNCTION std::uint8_t mark(Index position) {
  return static_cast<std::uint8_t>(static_cast<std::uint64_t>(position) * 0xd6e8feb86659fd93U >>
                                   56);
}

/// From -3 to 4.
KOKKOS_INLINE_FUNCTION float small_mark(Index position) {
  return static_cast<float>((mark(position) >> 5) - 3);
}

struct ElementwiseKernel {
  const char* name;
  Index bytes_per_cell;
  /// Runs at each size in turn in one allocation, on every `stride`-th cell.
  std::vector<Index> (*count_wrong)(const Exec& exec, const std::vector<Index>& sizes,
                                    Index stride);
  /// Then it indexes as another kernel does, and only the nightly run takes it beyond 2^32.
  bool shares_traversal = false;
};

std::vector<ElementwiseKernel> elementwise_kernels();

/// Of axpby, dot and norm2 in float.
std::vector<Index> wrong_vector_results(const Exec& exec, const std::vector<Index>& sizes,
                                        Index stride);

struct Strides {
  Index down;
  Index across;
};

/// C = A B in float. A and B have rank one and a mostly zero k, so the result is exact.
struct GemmCase {
  Index m;
  Index n;
  Index k;
  Strides a;
  Strides b;
  Strides c;
  bool in_place = false;

  [[nodiscard]] Index bytes() const;
  [[nodiscard]] Index count_wrong(const Exec& exec) const;
};

/// A packed batch of products in float, of small whole numbers.
struct BatchCase {
  Index count;
  Index m;
  Index n;
  Index k;
  bool batch_is_fastest;
  bool shares_a = false;

  [[nodiscard]] Index bytes() const;
  [[nodiscard]] Index count_wrong(const Exec& exec) const;
};

/// Matrices in float whose inverses are exact, `spacing` cells apart: a solve, and then inverses in
/// place.
struct BlocksCase {
  Index count;
  Index width;
  Index spacing;

  [[nodiscard]] Index bytes() const;
  [[nodiscard]] Index count_wrong(const Exec& exec) const;
};

/// In float and in place, with a unit diagonal. Every `row_step`-th row has `row_length` entries.
struct SolveCase {
  Index rows;
  Index row_step;
  Index row_length;
  Index columns;
  Strides x;
  /// Then the rows ascend, so that the values are read in place, and lie mostly above the diagonal.
  bool shares_values = false;

  [[nodiscard]] Index bytes() const;
  [[nodiscard]] Index count_wrong(const Exec& exec) const;
};

/// ILU(0) of dense blocks whose rows interleave, in float, and a solve in place. It is exact.
struct LuCase {
  Index blocks;
  Index block_size;
  Index columns;
  Strides x;

  [[nodiscard]] Index bytes() const;
  [[nodiscard]] Index count_wrong(const Exec& exec) const;
};

/// Bands in float. Every `row_step`-th row of A has `a_length` entries, and B has `b_length` a row.
struct SpgemmCase {
  Index rows;
  Index row_step;
  Index inner;
  Index a_length;
  Index b_length;
  /// Then the values come from a map, which needs an `a_length` of at most 2.
  bool is_mapped = false;

  [[nodiscard]] Index bytes() const;
  [[nodiscard]] Index count_wrong(const Exec& exec) const;
};

/// A band in float, in which every `row_step`-th row has `row_length` entries. x and y are the top
/// and the bottom of one array.
struct SpmvCase {
  Index rows;
  Index row_step;
  Index row_length;
  Index columns;
  Strides vectors;
  bool transposes = false;

  [[nodiscard]] Index cell_count() const;
  [[nodiscard]] Index bytes() const;
  [[nodiscard]] Index count_wrong(const Exec& exec) const;
};

/// Two such bands. The second lies `shift` columns to the right, which is at most `row_length`.
struct AddCase {
  Index rows;
  Index row_step;
  Index row_length;
  Index shift;

  [[nodiscard]] Index bytes() const;
  [[nodiscard]] Index count_wrong(const Exec& exec) const;
};

/// Triplets in float that go round `entries` places of a matrix with `rows` rows, and the diagonal
/// of what they make.
struct AssemblyCase {
  Index triplets;
  Index entries;
  Index rows;

  [[nodiscard]] Index bytes() const;
  [[nodiscard]] Index count_wrong(const Exec& exec) const;
};

template <class Case>
struct NamedCase {
  std::string name;
  Case definition;
  bool is_routine;  ///< Runs with the ordinary tests too.
};

template <class Case>
class CaseTest : public testing::TestWithParam<NamedCase<Case>> {
 public:
  static auto chosen(std::vector<NamedCase<Case>> cases) {
    std::erase_if(cases,
                  [](const auto& named) { return !named.is_routine && !sweeps_everything(); });
    return testing::ValuesIn(cases);
  }
  static std::string name(const testing::TestParamInfo<NamedCase<Case>>& info) {
    return info.param.name;
  }

  void expect_right() const {
    const Case& definition = this->GetParam().definition;
    LONGSTRIDE_NEEDS_MEMORY(definition.bytes());
    EXPECT_EQ(definition.count_wrong(Exec()), 0);
  }
};

}  // namespace longstride::tests
