#include <longstride/arch/cuda/architectures.hpp>

#include <typeinfo>

#include <longstride/add/map.hpp>
#include <longstride/assembly/sums.hpp>
#include <longstride/assembly/team/group.hpp>
#include <longstride/copy/team/convert.hpp>
#include <longstride/copy/team/copy.hpp>
#include <longstride/dense_lu/phases.hpp>
#include <longstride/gemm/multiply.hpp>
#include <longstride/ilu/phases.hpp>
#include <longstride/sparse/team/scan_pattern.hpp>
#include <longstride/sparse/team/sort_groups.hpp>
#include <longstride/spgemm/refresh.hpp>
#include <longstride/spmv/multiply.hpp>
#include <longstride/triangular/solve/solve.hpp>
#include <longstride/vector/sum.hpp>
#include "checks/device.hpp"
#include "support/testing.hpp"

// Holds every team kernel against every architecture, with no GPU and no kernel's body compiled.
namespace longstride::tests {
namespace {

using checks::Exec;

struct ListedKernel {
  std::string name;
  int threads;
  int scratch_bytes;
  int (*resident_teams)(const arch::ProcessorLimits&);
};

/// A team with the traits of an architecture. Each kernel that it could launch lists itself.
template <int Capability>
struct ListingTeam : arch::BasicTeam<32> {
  static constexpr arch::CudaArchitecture architecture = arch::cuda_architecture(Capability);
  static constexpr bool has_fast_double = architecture.has_fast_double;
  static constexpr bool has_double_mma = architecture.has_double_mma();
  static constexpr bool has_half_mma = architecture.has_half_mma();
  static constexpr bool copies_async = architecture.copies_async();
  static constexpr bool may_wait = true;
  static constexpr arch::ProcessorLimits limits = architecture.limits;
  static constexpr int largest_team = 1024;
  static constexpr Index largest_league(int) { return 1; }
  static constexpr int largest_scratch(int) { return INT32_MAX; }
  static Index processors(const Exec&) { return 1; }
  static Index cache_bytes(const Exec&) { return 1; }

  static std::vector<ListedKernel>& kernels() {
    static std::vector<ListedKernel> all;
    return all;
  }

  template <class Kernel>
  static inline const bool is_listed =
      (kernels().push_back({typeid(Kernel).name(), Kernel::threads, Kernel::scratch_bytes,
                            arch::resident_teams<Kernel>}),
       true);

  template <class Kernel>
  static void launch(const char*, const Exec&, Index, int, const Kernel&) {
    static_cast<void>(is_listed<Kernel>);
  }
};

template <class... Functions>
void instantiate(Functions...) {}

/// The kernels whose shapes depend on the optional traits.
template <int Capability, class Team = ListingTeam<Capability>>
std::vector<ListedKernel> kernels_with_traits_of() {
  using namespace detail;
  instantiate(gemm::multiply_in_teams<Team, Exec>, gemm::multiply_batch<Team, Exec>);
  return Team::kernels();
}

/// The others. Every architecture lets teams wait.
std::vector<ListedKernel> common_kernels() {
  using namespace detail;
  using Team = ListingTeam<0>;
  instantiate(ilu::analyse_and_factor<Team, Exec>, triangular::check_and_solve<Team, Exec>,
              spgemm::symbolic_phase<Team, Exec>, spgemm::refill_product<Team, Exec>,
              spmv::format_for<Team, Exec>, spmv::multiply_planned<Team, Exec>,
              add::count_sum<Team, Exec>, add::refill_sum<Team, Exec>, add::map_addends<Team, Exec>,
              spmv::multiply_unplanned<Team, Exec>, scan_pattern_on_teams<Team, Exec>,
              vector::sum_columns<Team, Exec>, dense_lu::check_and_invert<Team, Exec>,
              dense_lu::check_and_solve<Team, Exec>, copy::copy_on_device<Team, Exec>,
              assembly::group_on_teams<Team, Exec>, sort_groups_by_team<Team, Exec>,
              assembly::sum_sorted<Team, Kokkos::complex<double>, Exec>,
              copy::convert_on_device<Team, float, double, Exec>,
              copy::convert_on_device<Team, Kokkos::complex<double>, char, Exec>);
  return Team::kernels();
}

/// From the CUDA programming guide, and not from the library's table.
struct Processor {
  int capability;
  int kibibytes;
  int threads;
  std::vector<ListedKernel> (*gemm_kernels)();
};

constexpr Processor processors[] = {
    {70, 96, 2048, kernels_with_traits_of<70>},   {72, 96, 2048, kernels_with_traits_of<75>},
    {75, 64, 1024, kernels_with_traits_of<75>},   {80, 164, 2048, kernels_with_traits_of<80>},
    {86, 100, 1536, kernels_with_traits_of<86>},  {87, 164, 1536, kernels_with_traits_of<86>},
    {89, 100, 1536, kernels_with_traits_of<86>},  {90, 228, 2048, kernels_with_traits_of<80>},
    {100, 228, 2048, kernels_with_traits_of<80>}, {103, 228, 2048, kernels_with_traits_of<86>},
    {120, 100, 1536, kernels_with_traits_of<86>}, {121, 100, 1536, kernels_with_traits_of<86>}};
static_assert(std::size(processors) == std::size(arch::cuda_architectures));

TEST(Architectures, HoldTheTeamsThatEveryKernelAsksFor) {
  for (const Processor& processor : processors) {
    std::vector<ListedKernel> kernels = processor.gemm_kernels();
    EXPECT_GT(kernels.size(), 30);
    std::ranges::copy(common_kernels(), std::back_inserter(kernels));
    EXPECT_GT(kernels.size(), 130);
    for (const ListedKernel& kernel : kernels) {
      SCOPED_TRACE(concatenate(processor.capability, ": ", kernel.name));
      const int teams = kernel.resident_teams(arch::cuda_architecture(processor.capability).limits);
      const int requested = kernel.scratch_bytes + 128 + 8 * (kernel.threads + 2) + 16;
      EXPECT_LE(requested, 48 * 1024);
      EXPECT_GE(teams, 1);
      EXPECT_LE(teams, 16);
      EXPECT_LE(teams * kernel.threads, processor.threads);
      EXPECT_LE(teams * (requested + (processor.capability >= 80 ? 1024 : 0)),
                processor.kibibytes * 1024);
    }
  }
}

TEST(Architectures, ThatAreNotListedGetTheLeastLimits) {
  const arch::ProcessorLimits unknown = arch::cuda_architecture(999).limits;
  for (const arch::CudaArchitecture& listed : arch::cuda_architectures) {
    EXPECT_LE(unknown.scratch_bytes, listed.limits.scratch_bytes);
    EXPECT_LE(unknown.threads, listed.limits.threads);
    EXPECT_GE(unknown.reserved_bytes, listed.limits.reserved_bytes);
  }
}

TEST(Architectures, TellTheGemmEstimateHowManyTeamsFit) {
  constexpr auto type = detail::ScalarType::float64;
  const auto on_t4 = detail::gemm::resident_gemm_teams<ListingTeam<75>>(type, type);
  const auto on_v100 = detail::gemm::resident_gemm_teams<ListingTeam<70>>(type, type);
  // The third kernel wishes for 4 teams, of whose stages a T4 holds only 3.
  EXPECT_EQ(on_t4[2], 3);
  EXPECT_EQ(on_v100[2], 4);
}

}  // namespace
}  // namespace longstride::tests
