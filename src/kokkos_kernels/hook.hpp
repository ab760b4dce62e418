#pragma once

// A hook is an overload of a function of Kokkos Kernels. It has the same parameters, but spells out
// the template of one, so the compiler prefers it. Its first template parameter is no type, so a
// call that names the types reaches the original, with whatever vendor's library that has.

#include <KokkosKernels_config.h>

#include <Kokkos_Core.hpp>

#include <longstride/errors.hpp>
#include "record.hpp"

#if KOKKOSKERNELS_VERSION / 100 == 405
#define LONGSTRIDE_HANDLE_CALLS KokkosSparse::Experimental
#elif KOKKOSKERNELS_VERSION / 100 == 407
#define LONGSTRIDE_HANDLE_CALLS KokkosSparse
#else
#error "Longstride's hooks know only Kokkos Kernels 4.5 and 4.7"
#endif

// A namespace's marker.
namespace KokkosBlas {
struct LongstrideMarker;
}
namespace KokkosSparse {
struct LongstrideMarker;
namespace Experimental {
struct LongstrideMarker;
}
}  // namespace KokkosSparse

namespace longstride::hooks {

/// Such a library's numeric phase needs what its own symbolic one has left in the handle.
#if defined(KOKKOSKERNELS_ENABLE_TPL_CUSPARSE) || defined(KOKKOSKERNELS_ENABLE_TPL_ROCSPARSE) || \
    defined(KOKKOSKERNELS_ENABLE_TPL_MKL)
inline constexpr bool has_sparse_vendor = true;
#else
inline constexpr bool has_sparse_vendor = false;
#endif

#ifdef KOKKOSKERNELS_ENABLE_TPL_CUSPARSE
inline constexpr bool has_cusparse = true;
#else
inline constexpr bool has_cusparse = false;
#endif

/// There a small call costs little more than its launch, and our checks would add to that.
template <class Exec>
inline constexpr bool is_device = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

/// An original is declared after its hook, so only the namespaces of the arguments can lead to it.
template <class Marker, class T>
struct InNamespace {
  T& argument;

  operator T&() const { return argument; }
};

template <class T>
InNamespace<KokkosBlas::LongstrideMarker, T> in_blas(T& argument) {
  return {argument};
}

template <class Marker = LONGSTRIDE_HANDLE_CALLS::LongstrideMarker, class T>
InNamespace<Marker, T> in_sparse(T& argument) {
  return {argument};
}

/// Returns whether serve() has done the call. Our errors come before anything is written, so what
/// we refuse is left to Kokkos Kernels.
template <class Serve>
bool offer(Call call, const Serve& serve) {
  Outcome outcome = Outcome::turned_off;
  try {
    if (are_on()) outcome = serve();
  } catch (const ShapeError&) {
    outcome = Outcome::extents;
  } catch (const OverlapError&) {
    outcome = Outcome::overlap;
  } catch (const StructureError&) {
    outcome = Outcome::pattern;
  } catch (const SingularError&) {
    outcome = Outcome::singular;
  } catch (const OverflowError&) {
    outcome = Outcome::too_large;
  } catch (const MemoryError&) {
    outcome = Outcome::too_large;
  }
  record(call, outcome);
  return outcome == Outcome::served;
}

}  // namespace longstride::hooks
