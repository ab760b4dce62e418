#pragma once

// What we keep for a handle of Kokkos Kernels. The handle's address is no key, since the next
// handle may get it. A View that the handle owns is one: our copy keeps its address from being used
// again, and once that copy is the last, the handle has ended.

#include <any>
#include <functional>
#include <memory>

namespace longstride::hooks {

// Both also drop some states whose handles have ended. Kokkos::finalize drops all.
void keep_state(const void* key, std::function<bool()> has_ended, std::any state);
std::any find_state(const void* key);

template <class View, class State>
void keep(const View& owned, std::shared_ptr<State> state) {
  keep_state(owned.data(), [owned] { return owned.use_count() == 1; }, std::move(state));
}

/// Null unless we have made this handle's analysis.
template <class State, class View>
std::shared_ptr<State> state_of(const View& owned) {
  const std::any found = find_state(owned.data());
  const auto* state = std::any_cast<std::shared_ptr<State>>(&found);
  return state != nullptr ? *state : nullptr;
}

}  // namespace longstride::hooks
