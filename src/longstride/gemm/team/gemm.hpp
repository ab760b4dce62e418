#pragma once

// Chooses among the kernels for teams, by shape.

#include <longstride/gemm/partial_sums.hpp>
#include <longstride/gemm/team/deep.hpp>
#include <longstride/gemm/team/tall.hpp>
#include <longstride/gemm/team/tiled.hpp>

namespace longstride::detail {

template <class Team, class Scalar, class Exec>
class TeamGemm {
  static constexpr int bytes = sizeof(Scalar);
  static constexpr bool on_matrix_units = Team::multiplies_matrices;

  // The stages must fit in 48 KiB, so they are shallow and the register tiles are large.
  using LargeTile = TileShape<128, bytes == 4 ? 128 : 64, 8, Team::copies_async ? 3 : 2, 2>;
  using SmallTile =
      TileShape<64, 64, 64 / bytes, Team::copies_async ? 4 : 2, is_complex<Scalar> ? 2 : 3>;
  /// The other types have no registers to spare, nor has float if its sums are doubles.
  static constexpr bool has_large_tiles =
      !is_complex<Scalar> && std::is_same_v<SumOn<Team, Scalar>, Scalar>;

 public:
  TeamGemm(const Exec& exec, Buffer& partial_sums)
      : exec_(exec), partial_sums_(partial_sums), processors_(Team::processors(exec)) {}

  void operator()(const Product& given) const {
    const Product product = given.m() < given.n() && !given.in_place ? given.transposed() : given;
    if (product.converts()) return multiply_mixed(product);
    if (tall<1>(product) || tall<2>(product) || tall<4>(product) || tall<8>(product) ||
        tall<16>(product)) {
      return;
    }
    if (product.in_place) return tiled<SmallTile>(product);
    if (product.m() <= 8) return deep<8, 8>(product);
    if (product.m() <= 16) return deep<16, 16>(product);
    if (product.m() <= 32) return deep<32, 32>(product);
    if (product.n() <= 8) return deep<32, 8>(product);
    if constexpr (has_large_tiles) {
      if (fills_large_tiles(product)) return tiled<LargeTile>(product);
    }
    tiled<SmallTile>(product);
  }

 private:
  /// Many more than fit at once, so that the last to finish leave little idle.
  static constexpr Index deep_teams_per_processor = 24;

  /// Narrower operands get one general size of each kernel, to bound the time spent compiling.
  void multiply_mixed(const Product& product) const {
    if (tall<8, true>(product)) return;
    if (product.n() <= 16 && !product.in_place) return deep<16, 16, true>(product);
    tiled<SmallTile, true>(product);
  }

  /// Large tiles are faster unless much of them, or much of their last wave, is empty.
  [[nodiscard]] bool fills_large_tiles(const Product& product) const {
    using Shape = LargeTile;
    const Index slots = round_up(TiledProduct<Team, Scalar, Shape>::tiles(product),
                                 processors_ * Shape::teams_per_processor);
    return product.m() * product.n() / (Index{Shape::rows} * Shape::columns) >= slots * 4 / 5;
  }

  template <int Steps, bool Converts = false>
  bool tall(const Product& product) const {
    using Kernel = TallProduct<Team, Scalar, Steps, Converts>;
    if (product.k() > Index{4} * Steps || product.n() > Kernel::widest) return false;
    // Shuffles keep up with the memory only while k or n is short.
    if (!on_matrix_units && smaller(product.k(), product.n()) > 16) return false;
    const Kernel kernel(product, processors_);
    launch_teams<Team>("longstride::gemm::tall", exec_, kernel.teams(), kernel);
    return true;
  }

  template <int Rows, int Columns, bool Converts = false>
  void deep(const Product& product) const {
    constexpr int side = Team::Fragments::side;
    launch_split<
        DeepProduct<Team, Scalar, larger(1, Rows / side), larger(1, Columns / side), Converts>>(
        "longstride::gemm::deep", product, deep_teams_per_processor * processors_);
  }

  template <class Shape, bool Converts = false>
  void tiled(const Product& product) const {
    // Lanes hold neighbouring rows of C, so those should be close in memory.
    const bool down_first = product.c.rows.is_closer_than(product.c.columns);
    launch_split<TiledProduct<Team, Scalar, Shape, Converts>>(
        "longstride::gemm::tiled", down_first ? product : product.transposed(),
        Shape::teams_per_processor * processors_);
  }

  /// Splits k if C alone gives fewer teams than wanted.
  template <class Kernel>
  void launch_split(const char* label, const Product& product, Index wanted_teams) const {
    constexpr Index shortest_part = 512;
    const Index tiles = Kernel::tiles(product);
    const Index parts = smaller(wanted_teams / tiles, product.k() / shortest_part);
    multiply_split<Scalar, SumOn<Team, Scalar>>(
        exec_, product, parts, partial_sums_, [&](const Product& target, const DepthSplit& split) {
          launch_teams<Team>(label, exec_, tiles * split.parts, Kernel(target, split));
        });
  }

  const Exec& exec_;
  Buffer& partial_sums_;
  Index processors_;
};

}  // namespace longstride::detail
