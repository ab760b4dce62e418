// The build compiles this for the one architecture that has warpgroups. So it must hold no kernel
// that another source has too: the linker would keep either.

#include <longstride/gemm/team/warpgroup/launch.hpp>

namespace longstride::detail::gemm {

LONGSTRIDE_DEVICE(LONGSTRIDE_WARPGROUP_GEMM)

}  // namespace longstride::detail::gemm
