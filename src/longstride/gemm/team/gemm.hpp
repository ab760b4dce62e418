#pragma once

// Launches the kernel for teams that choose_kernel() names.

#include <longstride/gemm/split_k.hpp>
#include <longstride/gemm/team/choice.hpp>
#include <longstride/gemm/team/deep.hpp>
#include <longstride/gemm/team/direct.hpp>
#include <longstride/gemm/team/matrix_vector.hpp>
#include <longstride/gemm/team/tall.hpp>
#include <longstride/gemm/team/tiled.hpp>

namespace longstride::detail::gemm {

inline const char* label_of(Method method) {
  constexpr const char* labels[] = {"longstride::gemm::tiled", "longstride::gemm::tall",
                                    "longstride::gemm::deep", "longstride::gemm::matrix_vector",
                                    "longstride::gemm::direct"};
  return labels[static_cast<int>(method)];
}

/// The kernels into Scalar whose scratch memory holds Inputs.
template <class Team, class Scalar, ScalarType Inputs = scalar_type_of<Scalar>>
class TeamGemm {
  static constexpr std::span<const KernelShape> kernels =
      kernels_for(Inputs, scalar_type_of<Scalar>, Team::has_double_mma);

  template <int Which>
  static auto make(const Product& product, const Choice& choice, const SplitK& split) {
    [[maybe_unused]] const TeamBlock& block = choice.block;
    constexpr KernelShape shape = kernels[Which];
    constexpr int teams = shape.teams_per_processor;
    if constexpr (shape.method == Method::tiled) {
      using Config = TileConfig<Team, Scalar, Inputs, shape.rows, shape.columns, shape.k,
                                shape.stages, shape.warps_across, shape.warps_k, shape.warps>;
      return TiledProduct<Config, teams>(product, split, block, choice.tail);
    } else if constexpr (shape.method == Method::tall) {
      return TallProduct<Team, Scalar, shape.k / 4, shape.columns, teams>(product, block);
    } else if constexpr (shape.method == Method::deep) {
      constexpr int side = Team::Fragments::side;
      return DeepProduct<Team, Scalar, larger(1, shape.rows / side),
                         larger(1, shape.columns / side), teams>(product, split);
    } else if constexpr (shape.method == Method::matrix_vector) {
      return MatrixVectorProduct<Team, Scalar, shape.rows, shape.k, teams>(product, block,
                                                                           choice.tail);
    } else {
      return DirectProduct<Team, Scalar, shape.rows, shape.columns, shape.k, teams>(product,
                                                                                    block.matrices);
    }
  }

  template <int Which, class Exec>
  static void launch(const Exec& exec, const Product& product, const Choice& choice,
                     const SplitK& split, const SharedPool& pool) {
    if constexpr (Which + 1 < kernels.size()) {
      if (choice.kernel != Which) return launch<Which + 1>(exec, product, choice, split, pool);
    }
    auto kernel = make<Which>(product, choice, split);
    Lease sums;
    Lease arrivals;
    if constexpr (requires { kernel.tail_tile_bytes(); }) {
      if (const Index tiles = choice.tail.tiles; tiles > 0) {
        sums = borrow(pool, partial_sums_label, exec, tiles * kernel.tail_tile_bytes());
        arrivals = borrow_counters(pool, exec, tiles);
        kernel.keep_tail_in({sums.data(), arrivals.data<ArrivalCounter>()});
      }
    }
    launch_teams<Team>(label_of(kernels[Which].method), exec, kernel.teams(), kernel);
  }

  template <int... Which>
  static std::span<const int> resident_teams(std::integer_sequence<int, Which...>) {
    static constexpr int counts[] = {
        arch::resident_teams<decltype(make<Which>(std::declval<Product>(), Choice(), SplitK()))>(
            Team::limits)...};
    return counts;
  }

 public:
  static std::span<const int> resident_teams() {
    return resident_teams(std::make_integer_sequence<int, static_cast<int>(kernels.size())>());
  }

  template <class Exec>
  static void run(const Exec& exec, const Product& given, const Choice& choice,
                  const SharedPool& pool) {
    multiply_split<Team, Scalar>(exec, choice.transposed ? given.transposed() : given,
                                 choice.splits, pool,
                                 [&](const Product& product, const SplitK& split) {
                                   launch<0>(exec, product, choice, split, pool);
                                 });
  }
};

/// Calls body with the TeamGemm for these types.
template <class Team, class Body>
void with_team_gemm(ScalarType inputs, ScalarType result, const Body& body) {
  if constexpr (Team::has_half_mma) {
    if (inputs == ScalarType::float16) return body(TeamGemm<Team, float, ScalarType::float16>());
    if (inputs == ScalarType::bfloat16) return body(TeamGemm<Team, float, ScalarType::bfloat16>());
  }
  with_scalar(result, [&]<class Scalar>(Scalar) {
    if constexpr (Team::has_double_mma && sizeof(Scalar) > 4) {
      constexpr ScalarType half_as_wide =
          sizeof(Scalar) == 8 ? ScalarType::float32 : ScalarType::float64;
      if (inputs == half_as_wide) return body(TeamGemm<Team, Scalar, half_as_wide>());
    }
    body(TeamGemm<Team, Scalar>());
  });
}

template <class Team>
std::span<const int> resident_gemm_teams(ScalarType inputs, ScalarType result) {
  std::span<const int> counts;
  with_team_gemm<Team>(inputs, result, [&](auto family) { counts = family.resident_teams(); });
  return counts;
}

template <class Team, class Exec>
Device gemm_device(const Exec& exec) {
  return {Team::processors(exec), Team::has_double_mma, Team::has_half_mma,
          resident_gemm_teams<Team>};
}

template <class Team, class Exec>
void multiply_in_teams(const Exec& exec, const Product& product, const Choice& choice,
                       const SharedPool& pool) {
  with_team_gemm<Team>(choice.inputs, product.c.type,
                       [&](auto family) { family.run(exec, product, choice, pool); });
}

#define LONGSTRIDE_TEAM_GEMM(Exec)                                                              \
  template void multiply_in_teams<arch::DeviceTeam>(const Exec&, const Product&, const Choice&, \
                                                    const SharedPool&);
#define LONGSTRIDE_EXTERN_TEAM_GEMM(Exec) extern LONGSTRIDE_TEAM_GEMM(Exec)
LONGSTRIDE_DEVICE(LONGSTRIDE_EXTERN_TEAM_GEMM)

}  // namespace longstride::detail::gemm
