#include <longstride/core/home.hpp>

#include <longstride/base/message.hpp>
#include <longstride/errors.hpp>

namespace longstride::detail {

void require_made(const char* function, const char* what, const void* state) {
  if (state == nullptr) throw Error(message(function, what, " is empty or was moved from"));
}

void require_same_home(const char* function, const char* what, const Home& made, const Home& used) {
  if (made == used) return;
  throw Error(message(function, what, " was made in ", made.memory_space, " memory on device ",
                      made.device, ", but this instance runs in ", used.memory_space,
                      " memory on device ", used.device));
}

}  // namespace longstride::detail
