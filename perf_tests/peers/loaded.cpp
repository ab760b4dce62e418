#include "peers/loaded.hpp"

#include <dlfcn.h>

#include <iostream>

#include <longstride/base/message.hpp>
#include <longstride/core/allocate.hpp>
#include <longstride/deep_copy.hpp>

namespace longstride::peers {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;

std::vector<LoadedPeer>& all_peers() {
  static std::vector<LoadedPeer> peers;
  return peers;
}

template <class Pointer>
Pointer checked(void* found) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread loads anything.
  if (found == nullptr) throw Error(dlerror());
  return reinterpret_cast<Pointer>(found);
}

/// The library stays loaded, as its code may have left threads or handlers behind.
LoadedPeer load(const std::string& contender, const std::string& path) {
  auto* library = checked<void*>(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
  const char* description = checked<decltype(&longstride_peer_description)>(
      dlsym(library, "longstride_peer_description"))();
  std::string line = description != nullptr ? description : "";
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  return {contender, line,
          checked<decltype(LoadedPeer::multiply)>(dlsym(library, "longstride_peer_multiply")),
          checked<decltype(LoadedPeer::release)>(dlsym(library, "longstride_peer_release"))};
}

template <class View>
View copy_of(const View& view) {
  auto copy = detail::allocate_view<View>("peers::operand", Exec(), std::ssize(view));
  longstride::deep_copy(copy, view);
  return copy;
}

struct Operand {
  explicit Operand(const Matrix& m)
      : copy(m.row_count(), m.column_count(), copy_of(m.offsets()), copy_of(m.columns()),
             copy_of(m.values())),
        arrays{static_cast<int>(m.row_count()),
               static_cast<int>(m.column_count()),
               static_cast<int>(m.entry_count()),
               copy.offsets().data(),
               copy.columns().data(),
               copy.values().data(),
               nullptr} {}

  Matrix copy;
  LongstridePeerCsr arrays;
};

/// Refuses sizes that would make the check read out of bounds.
Matrix as_matrix(const LongstridePeerCsr& c, Index row_count, Index column_count) {
  if (c.row_count != row_count || c.column_count != column_count || c.entry_count < 0 ||
      c.offsets == nullptr) {
    throw Error(detail::concatenate("the peer's product is ", c.row_count, " x ", c.column_count,
                                    " with ", c.entry_count, " entries, but must be ", row_count,
                                    " x ", column_count, " with offsets"));
  }
  const Matrix product(row_count, column_count, Matrix::offsets_view(c.offsets, row_count + 1),
                       Matrix::columns_view(c.columns, c.entry_count),
                       Matrix::values_view(c.values, c.entry_count));
  if (const Index count = product.entry_count(); count != c.entry_count) {
    throw Error(detail::concatenate("the peer's product has ", c.entry_count,
                                    " entries, but its offsets span ", count));
  }
  return product;
}

}  // namespace

bool load_peers(int& argc, char** argv) {
  constexpr std::string_view flag = "--peer=";
  const auto is_other = [&](std::string_view argument) { return !argument.starts_with(flag); };
  char** const end = argv + argc;
  char** const first = std::stable_partition(argv + 1, end, is_other);
  argc = static_cast<int>(first - argv);
  try {
    for (char** argument = first; argument != end; ++argument) {
      const std::string value = *argument + flag.size();
      const std::size_t cut = value.find('=');
      all_peers().push_back(load(value.substr(0, cut), value.substr(cut + 1)));
    }
    return true;
  } catch (const Error& error) {
    std::cerr << "error: cannot load a peer: " << error.what() << '\n';
    return false;
  }
}

const std::vector<LoadedPeer>& loaded_peers() { return all_peers(); }

Multiply<Matrix> loaded_spgemm(const LoadedPeer& peer, const Matrix& a, const Matrix& b) {
  const Operand left(a);
  const Operand right = a.values().data() == b.values().data() ? left : Operand(b);
  return [&peer, left, right] {
    LongstridePeerCsr made{};
    if (const char* cause =
            peer.multiply(Exec::memory_space::name(), &left.arrays, &right.arrays, &made)) {
      throw Error(cause);
    }
    const std::shared_ptr<LongstridePeerCsr> c(new LongstridePeerCsr(made),
                                               [&peer](LongstridePeerCsr* owned) {
                                                 peer.release(owned);
                                                 delete owned;
                                               });
    return Product<Matrix>{[c, rows = left.copy.row_count(), columns = right.copy.column_count()] {
      return as_matrix(*c, rows, columns);
    }};
  };
}

}  // namespace longstride::peers
