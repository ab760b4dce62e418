#include <Kokkos_Core.hpp>

#include <longstride/core/pool.hpp>

namespace longstride::detail {

const SharedPool& library_pool() {
  // It is never destroyed: Kokkos may be finalized, and a graph may end, after the statics.
  static const SharedPool& pool = *[] {
    Kokkos::push_finalize_hook([] { library_pool()->release(true); });
    return new SharedPool(std::make_shared<Pool>(SharedPool(), Pool::of_the_library));
  }();
  return pool;
}

}  // namespace longstride::detail
