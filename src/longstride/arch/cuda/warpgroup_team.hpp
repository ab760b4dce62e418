#pragma once

// The WarpgroupTeam of arch/warpgroups.hpp for compute capability 9.0: wgmma and bulk tensor
// copies. The build defines LONGSTRIDE_SM_90A if it compiles their kernels for that target.

#include <cuda.h>
#include <optional>

#include <longstride/arch/cuda/team.hpp>
#include <longstride/arch/warpgroups.hpp>

namespace longstride::arch {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define LONGSTRIDE_ASM(...) asm volatile(__VA_ARGS__)
#else
#define LONGSTRIDE_ASM(...) Kokkos::abort("this kernel was not compiled for sm_90a")
#endif
// clang-format off
#define LONGSTRIDE_FIRST_32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"\
  "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define LONGSTRIDE_NEXT_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"\
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define LONGSTRIDE_4_SUMS(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define LONGSTRIDE_16_SUMS(i) \
  LONGSTRIDE_4_SUMS(i), LONGSTRIDE_4_SUMS(i + 4), LONGSTRIDE_4_SUMS(i + 8), LONGSTRIDE_4_SUMS(i + 12)
#define LONGSTRIDE_32_SUMS(i) LONGSTRIDE_16_SUMS(i), LONGSTRIDE_16_SUMS(i + 16)
#define LONGSTRIDE_WGMMA_OF(shape_and_types, operands, ...)                                \
  LONGSTRIDE_ASM("wgmma.mma_async.sync.aligned." shape_and_types operands : __VA_ARGS__    \
                 : "l"(a), "l"(b), "n"(int{!Form.a_along_k}), "n"(int{!Form.b_along_k}) : "memory")
#define LONGSTRIDE_WGMMA(shape, operands, ...)                                             \
  if constexpr (Form.is_brain_float) LONGSTRIDE_WGMMA_OF(shape ".f32.bf16.bf16 ", operands, __VA_ARGS__); \
  else LONGSTRIDE_WGMMA_OF(shape ".f32.f16.f16 ", operands, __VA_ARGS__)
// clang-format on
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

namespace {
/// Kokkos 5.2 remembers in a static that it has allowed a kernel more than 48 KiB. With this type,
/// two shared libraries that each hold the kernel cannot share that static.
template <class Kernel>
struct LocalKernel : Kernel {};
}  // namespace

class CudaWarpgroupTeam : public CudaTeam {
 public:
  using CudaTeam::CudaTeam;
  using BoxMap = CUtensorMap;
  using Arrivals = std::uint64_t;

  static constexpr int largest_scratch(int threads) {
    return KOKKOS_VERSION >= 50200 ? 226 * 1024 - scratch_overhead(threads)
                                   : CudaTeam::largest_scratch(threads);
  }

  /// Later devices run the rest of a build for 9.0, but not these instructions.
  static bool runs_on(const Exec& exec) {
    return exec.cuda_device_prop().major == 9 && exec.cuda_device_prop().minor == 0;
  }

  template <class Kernel>
  static void launch(const char* label, const Exec& exec, Index first_team, int teams,
                     const Kernel& kernel) {
    using Bounds = Kokkos::LaunchBounds<Kernel::threads, resident_teams<Kernel>(limits)>;
    launch_policy<CudaWarpgroupTeam, Bounds>(label, exec, first_team, teams, 1,
                                             LocalKernel<Kernel>{kernel});
  }

  /// Nothing, if the device cannot copy boxes from there.
  static std::optional<BoxMap> map_boxes(const Exec& exec, const LinesInMemory& from,
                                         int box_length, int box_lines) {
    static const auto encode = find_encoder();
    const auto fits = [](Index extent, Index stride) {
      return extent <= INT32_MAX - 1024 && stride % 16 == 0 && stride < Index{1} << 40;
    };
    if (encode == nullptr || reinterpret_cast<std::uintptr_t>(from.data) % 16 != 0 ||
        !fits(from.length, 0) || !fits(from.lines, from.line_stride) ||
        !fits(from.matrices, from.matrix_stride)) {
      return {};
    }
    const cuuint64_t extents[] = {cuuint64_t(from.length), cuuint64_t(from.lines),
                                  cuuint64_t(from.matrices)};
    const cuuint64_t strides[] = {cuuint64_t(from.line_stride), cuuint64_t(from.matrix_stride)};
    const cuuint32_t box[] = {cuuint32_t(box_length), cuuint32_t(box_lines), 1};
    const cuuint32_t steps[] = {1, 1, 1};
    const auto swizzle = box_length == 64 ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_64B;
    // A new host thread has no context until then.
    if (cudaSetDevice(exec.cuda_device()) != cudaSuccess) return {};
    BoxMap map;
    const CUresult result =
        encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 3, const_cast<void*>(from.data), extents,
               strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
               CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return result == CUDA_SUCCESS ? std::optional(map) : std::nullopt;
  }

  [[nodiscard]] LONGSTRIDE_INLINE std::uint32_t scratch_address() const {
    return address_of(scratch<std::byte>());
  }

  // clang-format off
  /// True in one lane of the warp. The compiler then knows that this lane is alone.
  [[nodiscard]] LONGSTRIDE_INLINE bool is_elected() const {
    int elected = 0;
    LONGSTRIDE_ASM("{.reg .pred p; elect.sync _|p, 0xffffffff; selp.s32 %0, 1, 0, p;}" : "=r"(elected));
    return elected != 0;
  }

  /// Each round of `arrivals` will be so many boxes. A barrier must follow.
  LONGSTRIDE_INLINE void expect(Arrivals* arrivals, int boxes) const {
    LONGSTRIDE_ASM("mbarrier.init.shared::cta.b64 [%0], %1; fence.proxy.async.shared::cta;"
                   :: "r"(address_of(arrivals)), "r"(boxes) : "memory");
  }

  /// Starts the copy. What lies outside the matrix becomes zero. `map` is a member of the kernel.
  LONGSTRIDE_INLINE void copy_box(std::uint16_t* to, int bytes, const BoxMap& map, int position,
                                  int line, int matrix, Arrivals* arrivals) const {
    LONGSTRIDE_ASM(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%2], %6;"
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%3, %4, %5}], [%2];"
        :: "r"(address_of(to)), "l"(&map), "r"(address_of(arrivals)), "r"(position), "r"(line),
           "r"(matrix), "r"(bytes) : "memory");
  }

  /// Waits for the end of a round. Only its lowest bit counts.
  LONGSTRIDE_INLINE void wait_for(Arrivals* arrivals, int round) const {
    LONGSTRIDE_ASM(
        "{.reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra again;}"
        :: "r"(address_of(arrivals)), "r"(round & 1) : "memory");
  }

  LONGSTRIDE_INLINE void show_to_mma() const { LONGSTRIDE_ASM("fence.proxy.async.shared::cta;" ::: "memory"); }
  // clang-format on

  /// Adds the products of each of Boxes boxes of A with all of B. A warp has 16 rows of
  /// each box, and every four of a lane's sums are those of a half_mma(), 8 columns after the last.
  template <int Depth, MmaForm Form, int Boxes, int Count>
  LONGSTRIDE_INLINE void warpgroup_mma(float (&sums)[Boxes][Count], const std::uint16_t* a,
                                       const std::uint16_t* b) const {
    LONGSTRIDE_ASM("wgmma.fence.sync.aligned;" :: : "memory");
    LONGSTRIDE_UNROLL
    for (int k = 0; k < Depth; k += 16) {
      LONGSTRIDE_UNROLL
      for (int box = 0; box < Boxes; ++box) {
        wgmma<Form>(sums[box], descriptor<Depth, Form.a_along_k>(address_of(a), box, k),
                    descriptor<Depth, Form.b_along_k>(address_of(b), 0, k));
      }
    }
    LONGSTRIDE_ASM(
        "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" :: : "memory");
    // The compiler must not read a sum before that wait.
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Boxes * Count; ++i)
      LONGSTRIDE_ASM("" : "+f"(sums[i / Count][i % Count])::"memory");
  }

 private:
  /// A map must be read where the launch left it, and older Kokkos lets kernels copy their functor.
  static decltype(&cuTensorMapEncodeTiled) find_encoder() {
    void* found = nullptr;
#if defined(KOKKOS_IMPL_CUDA_USE_GRID_CONSTANT) && CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault);
#elif defined(KOKKOS_IMPL_CUDA_USE_GRID_CONSTANT)
    cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &found, cudaEnableDefault);
#endif
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(found);
  }

  LONGSTRIDE_INLINE static std::uint32_t address_of(const void* in_scratch) {
    std::uint32_t address = 0;
    KOKKOS_IF_ON_DEVICE(
        (address = static_cast<std::uint32_t>(__cvta_generic_to_shared(in_scratch));))
    return address;
  }

  /// 16 steps of k of a panel, from a box on. Addresses and distances count 16 bytes.
  template <int Depth, bool AlongK>
  LONGSTRIDE_INLINE static std::uint64_t descriptor(std::uint32_t panel, int box, int k) {
    constexpr int line_length = AlongK ? Depth : box_side;
    constexpr std::uint32_t box_distance = box_side * Depth / 8;
    constexpr std::uint32_t eight_lines = line_length;
    constexpr std::uint64_t swizzle = line_length == 64 ? 1 : 2;
    static_assert(Depth == 32 || Depth == 64);
    const std::uint32_t start = panel / 16 + box * box_distance + (AlongK ? k : k * box_side) / 8;
    return swizzle << 62 | std::uint64_t{eight_lines} << 32 | (start + (box_distance << 16));
  }

  // clang-format off
  template <MmaForm Form>
  LONGSTRIDE_INLINE static void wgmma(float (&sums)[32], std::uint64_t a, std::uint64_t b) {
    LONGSTRIDE_WGMMA("m64n64k16", "{" LONGSTRIDE_FIRST_32 "}, %32, %33, 1, 1, 1, %34, %35;",
                     LONGSTRIDE_32_SUMS(0));
  }

  template <MmaForm Form>
  LONGSTRIDE_INLINE static void wgmma(float (&sums)[64], std::uint64_t a, std::uint64_t b) {
    LONGSTRIDE_WGMMA("m64n128k16",
                     "{" LONGSTRIDE_FIRST_32 LONGSTRIDE_NEXT_32 "}, %64, %65, 1, 1, 1, %66, %67;",
                     LONGSTRIDE_32_SUMS(0), LONGSTRIDE_32_SUMS(32));
  }
  // clang-format on
};

template <>
struct WarpgroupsOf<CudaTeam> : std::type_identity<CudaWarpgroupTeam> {};

#pragma GCC diagnostic pop
#undef LONGSTRIDE_ASM
#undef LONGSTRIDE_FIRST_32
#undef LONGSTRIDE_NEXT_32
#undef LONGSTRIDE_4_SUMS
#undef LONGSTRIDE_16_SUMS
#undef LONGSTRIDE_32_SUMS
#undef LONGSTRIDE_WGMMA_OF
#undef LONGSTRIDE_WGMMA

}  // namespace longstride::arch
