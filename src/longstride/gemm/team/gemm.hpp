#pragma once

// Launches the kernel for teams that choose_kernel() names.

#include <longstride/gemm/partial_sums.hpp>
#include <longstride/gemm/team/choice.hpp>
#include <longstride/gemm/team/deep.hpp>
#include <longstride/gemm/team/direct.hpp>
#include <longstride/gemm/team/small_batch.hpp>
#include <longstride/gemm/team/tall.hpp>
#include <longstride/gemm/team/tiled.hpp>

namespace longstride::detail {

/// The kernels into Scalar whose scratch memory holds Factors.
template <class Team, class Scalar, ScalarType Factors = scalar_type_of<Scalar>>
class TeamGemm {
 public:
  static constexpr std::span<const GemmKernel> kernels =
      kernels_for(Factors, scalar_type_of<Scalar>, Team::multiplies_matrices);

  template <class Exec>
  static void run(const Exec& exec, const Product& given, const GemmChoice& choice,
                  Buffer& partial_sums) {
    multiply_split<Team, Scalar>(exec, choice.transposed ? given.transposed() : given, choice.parts,
                                 partial_sums,
                                 [&](const Product& product, const DepthSplit& split) {
                                   launch<0>(exec, product, choice, split);
                                 });
  }

 private:
  template <int Which, class Exec>
  static void launch(const Exec& exec, const Product& product, const GemmChoice& choice,
                     const DepthSplit& split) {
    if constexpr (Which + 1 < kernels.size()) {
      if (choice.kernel != Which) return launch<Which + 1>(exec, product, choice, split);
    }
    constexpr KernelShape shape = kernels[Which].shape;
    constexpr int teams = shape.teams_per_processor;
    const auto start = [&](const char* label, const auto& kernel) {
      launch_teams<Team>(label, exec, kernel.teams(), kernel);
    };
    if constexpr (shape.method == GemmMethod::tiled) {
      using Shape = TileShape<Factors, shape.rows, shape.columns, shape.depth, shape.stages,
                              shape.warps_across, shape.warps_deep, teams>;
      start("longstride::gemm::tiled",
            TiledProduct<Team, Scalar, Shape>(product, split, choice.block.columns));
    } else if constexpr (shape.method == GemmMethod::tall) {
      start("longstride::gemm::tall",
            TallProduct<Team, Scalar, shape.depth / 4, shape.columns, teams>(product,
                                                                             choice.block.rows));
    } else if constexpr (shape.method == GemmMethod::deep) {
      constexpr int side = Team::Fragments::side;
      start("longstride::gemm::deep",
            DeepProduct<Team, Scalar, larger(1, shape.rows / side), larger(1, shape.columns / side),
                        teams>(product, split));
    } else if constexpr (shape.method == GemmMethod::direct) {
      start("longstride::gemm::direct",
            DirectProduct<Team, Scalar, shape.rows, shape.columns, shape.depth, teams>(
                product, choice.block.matrices));
    } else {
      start(
          "longstride::gemm::small_batch",
          SmallBatchProduct<Team, Scalar, shape.rows, shape.columns, teams>(product, choice.block));
    }
  }
};

template <class Team, class Exec>
GemmDevice gemm_device(const Exec& exec) {
  return {Team::processors(exec), Team::multiplies_matrices, Team::multiplies_halves};
}

template <class Team, class Exec>
void multiply_in_teams(const Exec& exec, const Product& product, const GemmChoice& choice,
                       Buffer& partial_sums) {
  if constexpr (Team::multiplies_halves) {
    if (choice.factors == ScalarType::float16) {
      return TeamGemm<Team, float, ScalarType::float16>::run(exec, product, choice, partial_sums);
    }
    if (choice.factors == ScalarType::bfloat16) {
      return TeamGemm<Team, float, ScalarType::bfloat16>::run(exec, product, choice, partial_sums);
    }
  }
  with_scalar(product.c.type, [&]<class Scalar>(Scalar) {
    if constexpr (Team::multiplies_matrices && sizeof(Scalar) > 4) {
      constexpr ScalarType half_as_wide =
          sizeof(Scalar) == 8 ? ScalarType::float32 : ScalarType::float64;
      if (choice.factors == half_as_wide) {
        return TeamGemm<Team, Scalar, half_as_wide>::run(exec, product, choice, partial_sums);
      }
    }
    TeamGemm<Team, Scalar>::run(exec, product, choice, partial_sums);
  });
}

#define LONGSTRIDE_TEAM_GEMM(Exec)                                               \
  template void multiply_in_teams<arch::DeviceTeam>(const Exec&, const Product&, \
                                                    const GemmChoice&, Buffer&);
#define LONGSTRIDE_EXTERN_TEAM_GEMM(Exec) extern LONGSTRIDE_TEAM_GEMM(Exec)
LONGSTRIDE_DEVICE(LONGSTRIDE_EXTERN_TEAM_GEMM)

}  // namespace longstride::detail
