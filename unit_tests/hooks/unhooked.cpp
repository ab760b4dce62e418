#include "hooks/phases.hpp"

#ifdef LONGSTRIDE_HANDLE_CALLS
#error "This source must not see the hooks"
#endif

longstride::tests::Phases longstride::tests::unhooked_phases() { return phases_here; }
