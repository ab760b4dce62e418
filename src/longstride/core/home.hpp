#pragma once

#include <string_view>

namespace longstride::detail {

/// Where a plan or a Selection keeps its memory; see home_of().
struct Home {
  std::string_view memory_space;
  int device = 0;

  bool operator==(const Home&) const = default;
};

/// Throws Error unless `state` is set: its owner may be default-constructed or moved from.
void require_made(const char* function, const char* what, const void* state);

/// Throws Error unless the homes agree.
void require_same_home(const char* function, const char* what, const Home& made, const Home& used);

}  // namespace longstride::detail
