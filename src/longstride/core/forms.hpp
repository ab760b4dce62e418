#pragma once

// Every kernel has a form for host threads, one for warps, and one that any back end can run.
// Algorithms take the form as a template argument, so the tests can run all three on the host.

#include <type_traits>

#include <longstride/arch/cuda/teams.hpp>
#include <longstride/core/spaces.hpp>

namespace longstride::detail {

struct HostForm {};
struct PortableForm {};

/// The form for warps is the type that launches its teams; see arch/teams.hpp.
template <class Form>
concept WarpForm = !std::is_same_v<Form, HostForm> && !std::is_same_v<Form, PortableForm>;

template <class Exec, class Teams = typename arch::TeamsFor<Exec>::type>
using FormOf = std::conditional_t<runs_on_host<Exec>, HostForm,
                                  std::conditional_t<std::is_void_v<Teams>, PortableForm, Teams>>;

}  // namespace longstride::detail
