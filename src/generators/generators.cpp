#include "generators/generators.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <numbers>

#include <longstride/base/message.hpp>
#include <longstride/core/host_memory.hpp>
#include <longstride/errors.hpp>
#include "generators/random.hpp"

namespace longstride::generators {
namespace {

using detail::saturating_product;
using Places = std::vector<detail::EntryList::Place>;
using Parameters = std::array<Index, 2>;

/// A pattern made of independent items: rows, edges or cliques.
struct Recipe {
  Index size;
  Index item_count;
  Index entries_per_item;  ///< On average.
  std::function<void(Index item, Places&)> add_item;
};

/// A grid point's neighbours are those within one step along each axis, and `reach` steps in all.
Recipe stencil(Index nx, Index ny, Index nz, Index reach, Index points) {
  const Index size = saturating_product(saturating_product(nx, ny), nz);
  return {size, size, points, [=](Index row, Places& places) {
            const Index x = row % nx;
            const Index y = row / nx % ny;
            const Index z = row / nx / ny;
            for (Index k = std::max<Index>(z - 1, 0); k < std::min(z + 2, nz); ++k) {
              for (Index j = std::max<Index>(y - 1, 0); j < std::min(y + 2, ny); ++j) {
                for (Index i = std::max<Index>(x - 1, 0); i < std::min(x + 2, nx); ++i) {
                  const Index steps = std::abs(i - x) + std::abs(j - y) + std::abs(k - z);
                  if (steps <= reach) places.push_back({row, (k * ny + j) * nx + i});
                }
              }
            }
          }};
}

Recipe uniform(Index size, Index degree) {
  return {size, size, degree, [=](Index row, Places& places) {
            Random random(row);
            for (Index i = 0; i < degree; ++i) places.push_back({row, random.below(size)});
          }};
}

Recipe rmat(Index scale) {
  const Index size = scale < 63 ? Index{1} << scale : detail::largest_index;
  return {size, saturating_product(8, size), 2, [=](Index edge, Places& places) {
            Random random(edge);
            Index row = 0;
            Index column = 0;
            for (Index bit = 0; bit < scale; ++bit) {
              const double draw = random.fraction();
              const Index quadrant = draw < 0.57 ? 0 : draw < 0.76 ? 1 : draw < 0.95 ? 2 : 3;
              row = 2 * row + quadrant / 2;
              column = 2 * column + quadrant % 2;
            }
            places.insert(places.end(), {{row, column}, {column, row}});
          }};
}

Recipe cliques(Index size) {
  return {size, size / 5, 500, [=](Index clique, Places& places) {
            Random random(clique);
            const double radius = std::sqrt(-2 * std::log(1 - random.fraction()));
            const double normal = radius * std::cos(2 * std::numbers::pi * random.fraction());
            const Index count =
                std::min({Index{300}, size, 2 + static_cast<Index>(std::exp(2.2 + 0.9 * normal))});
            Index next = random.below(size - count + 1);
            std::vector<Index> members(static_cast<std::size_t>(count));
            for (Index& member : members) {
              member = random.below(50) == 0 ? random.below(size) : next;
              ++next;
            }
            for (const Index row : members) {
              for (const Index column : members) places.push_back({row, column});
            }
          }};
}

struct Generator {
  std::string_view form;
  Recipe (*recipe)(Parameters);
};

constexpr Generator all_generators[] = {
    {"stencil5:N", [](Parameters p) { return stencil(p[0], p[0], 1, 1, 5); }},
    {"stencil7:N", [](Parameters p) { return stencil(p[0], p[0], p[0], 1, 7); }},
    {"stencil27:N", [](Parameters p) { return stencil(p[0], p[0], p[0], 3, 27); }},
    {"chain:N", [](Parameters p) { return stencil(p[0], 1, 1, 1, 3); }},
    {"uniform:N:D", [](Parameters p) { return uniform(p[0], p[1]); }},
    {"rmat:S", [](Parameters p) { return rmat(p[0]); }},
    {"cliques:N", [](Parameters p) { return cliques(p[0]); }}};

const Generator* find_generator(std::string_view name) {
  for (const Generator& generator : all_generators) {
    if (name.starts_with(generator.form.substr(0, generator.form.find(':') + 1))) return &generator;
  }
  return nullptr;
}

Recipe parse_name(std::string_view name) {
  const Generator* generator = find_generator(name);
  if (generator == nullptr) throw Error(detail::message("generate", name, " names no generator"));
  Parameters parameters{};
  const char* next = name.data() + name.find(':');
  const char* end = name.data() + name.size();
  bool valid = true;
  for (Index i = 0; valid && i < std::count(generator->form.begin(), generator->form.end(), ':');
       ++i) {
    valid = next != end && *next == ':';
    if (valid) next = std::from_chars(next + 1, end, parameters[i]).ptr;
    valid = valid && parameters[i] > 0;
  }
  if (!valid || next != end) {
    throw Error(detail::message("generate", name, " must be ", generator->form,
                                " with positive 64-bit whole numbers"));
  }
  return generator->recipe(parameters);
}

}  // namespace

bool names_generator(std::string_view name) { return find_generator(name) != nullptr; }

detail::HostCsr generate(const detail::HostExecutor& host, std::string_view name) {
  constexpr const char* label = "longstride::generate";
  const Recipe recipe = parse_name(name);
  const Index needed = detail::assembly_bytes(
      recipe.size, saturating_product(recipe.item_count, recipe.entries_per_item), 1);
  const Index available = detail::memory_override_or(detail::available_host_memory());
  if (needed > available) {
    detail::throw_out_of_memory(detail::message("generate", name).c_str(), "Host", needed,
                                available);
  }

  std::vector<detail::EntryList> lists(static_cast<std::size_t>(host.concurrency()));
  host.run(label, std::ssize(lists), [&](Index which) {
    const detail::Span items = detail::share(recipe.item_count, std::ssize(lists), which);
    Places places;
    places.reserve(static_cast<std::size_t>(items.size() * recipe.entries_per_item));
    for (Index item = items.begin; item < items.end; ++item) recipe.add_item(item, places);
    lists[which].places = std::move(places);
  });
  detail::HostCsr matrix = detail::assemble(host, recipe.size, recipe.size, 1, std::move(lists));
  host.run_shares(label, matrix.entry_count(), host.concurrency(), [&](detail::Span entries) {
    for (Index i = entries.begin; i < entries.end; ++i) {
      const double draw = Random(i, 1).signed_fraction();
      matrix.values[i] = draw + std::copysign(0.5, draw);
    }
  });
  return matrix;
}

}  // namespace longstride::generators
