#include "generators/generators.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <longstride/base/message.hpp>
#include <longstride/core/host_memory.hpp>
#include <longstride/errors.hpp>
#include "generators/grid.hpp"
#include "generators/random.hpp"

namespace longstride::generators {
namespace {

using Parameters = std::array<Index, 3>;

struct Generator {
  std::string_view form;
  Recipe (*recipe)(Parameters);
};

Index fill_level(Index level) {
  if (level > highest_fill_level) {
    throw Error(detail::message("generate", "the fill level is ", level, ", but must be at most ",
                                highest_fill_level));
  }
  return level;
}

constexpr Generator all_generators[] = {
    {"stencil5:N", [](Parameters p) { return stencil(Grid::square(p[0])); }},
    {"stencil7:N", [](Parameters p) { return stencil(Grid::cube(p[0])); }},
    {"stencil27:N", [](Parameters p) { return full_stencil(Grid::cube(p[0]), 1); }},
    {"nodes:N:U", [](Parameters p) { return full_stencil(Grid::cube(p[0]), p[1]); }},
    {"mesh:N:D:U", [](Parameters p) { return mesh(p[0], p[1], p[2], false); }},
    {"shuffled_mesh:N:D:U", [](Parameters p) { return mesh(p[0], p[1], p[2], true); }},
    {"stencil125:N", [](Parameters p) { return wide_stencil(Grid::cube(p[0])); }},
    {"elements5:N:U",
     [](Parameters p) { return discontinuous_elements(Grid::square(p[0]), p[1]); }},
    {"elements7:N:U", [](Parameters p) { return discontinuous_elements(Grid::cube(p[0]), p[1]); }},
    {"saddle5:N", [](Parameters p) { return saddle_point(Grid::square(p[0])); }},
    {"saddle7:N", [](Parameters p) { return saddle_point(Grid::cube(p[0])); }},
    {"shuffled5:N", [](Parameters p) { return shuffled_stencil(Grid::square(p[0])); }},
    {"shuffled7:N", [](Parameters p) { return shuffled_stencil(Grid::cube(p[0])); }},
    {"redblack5:N", [](Parameters p) { return red_black_stencil(Grid::square(p[0])); }},
    {"redblack7:N", [](Parameters p) { return red_black_stencil(Grid::cube(p[0])); }},
    {"ilu5:N:K",
     [](Parameters p) { return incomplete_factors(Grid::square(p[0]), fill_level(p[1])); }},
    {"ilu7:N:K",
     [](Parameters p) { return incomplete_factors(Grid::cube(p[0]), fill_level(p[1])); }},
    {"cholesky:N", [](Parameters p) { return cholesky_factors(Grid::square(p[0])); }},
    {"multigrid_t:N", [](Parameters p) { return smoothed_aggregates(Grid::cube(p[0]), 0); }},
    {"multigrid_p:N", [](Parameters p) { return smoothed_aggregates(Grid::cube(p[0]), 1); }},
    {"multigrid_ap:N", [](Parameters p) { return smoothed_aggregates(Grid::cube(p[0]), 2); }},
    {"multigrid_r:N",
     [](Parameters p) { return transposed(smoothed_aggregates(Grid::cube(p[0]), 1)); }},
    {"diagonal:N", [](Parameters p) { return banded_blocks(1, p[0], 0); }},
    {"chain:N", [](Parameters p) { return banded_blocks(1, p[0], 1); }},
    {"chains:C:N", [](Parameters p) { return banded_blocks(p[0], p[1], 1); }},
    {"band:N:W", [](Parameters p) { return banded_blocks(1, p[0], p[1]); }},
    {"dense:N", [](Parameters p) { return banded_blocks(1, p[0], p[0]); }},
    {"blocks:C:N", [](Parameters p) { return banded_blocks(p[0], p[1], p[1]); }},
    {"arrow:N", [](Parameters p) { return arrow(p[0], true); }},
    {"longrow:N", [](Parameters p) { return arrow(p[0], false); }},
    {"uniform:N:D", [](Parameters p) { return random_rows(p[0], p[0], p[1]); }},
    {"random:M:N:D", [](Parameters p) { return random_rows(p[0], p[1], p[2]); }},
    {"scattered:N:E", [](Parameters p) { return scattered_entries(p[0], p[1]); }},
    {"spaced:M:D:S", [](Parameters p) { return spaced_rows(p[0], p[1], p[2]); }},
    {"rmat:S", [](Parameters p) { return rmat(p[0]); }},
    {"cliques:N", [](Parameters p) { return cliques(p[0]); }},
    {"tree:N", [](Parameters p) { return tree(p[0]); }},
    {"circuit:N", [](Parameters p) { return circuit(p[0]); }},
    {"roads:N", [](Parameters p) { return roads(p[0]); }}};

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

std::string all_forms() {
  std::string forms;
  for (const Generator& generator : all_generators) {
    forms.append(forms.empty() ? "" : ", ").append(generator.form);
  }
  return forms;
}

detail::HostCsr generate(const detail::HostExecutor& host, std::string_view name) {
  constexpr const char* label = "longstride::generate";
  const Recipe recipe = parse_name(name);
  const Index needed = detail::assembly_bytes(
      recipe.row_count, saturating_product(recipe.item_count, recipe.entries_per_item), 1);
  const Index available = detail::memory_override_or(detail::available_host_memory());
  if (needed > available) {
    detail::throw_out_of_memory(detail::message("generate", name).c_str(), "Host", needed,
                                available);
  }

  if (recipe.prepare) recipe.prepare();
  std::vector<detail::EntryList> lists(static_cast<std::size_t>(host.concurrency()));
  host.run(label, std::ssize(lists), [&](Index which) {
    const detail::Span items = detail::share(recipe.item_count, std::ssize(lists), which);
    Places places;
    places.reserve(static_cast<std::size_t>(items.size() * recipe.entries_per_item));
    for (Index item = items.begin; item < items.end; ++item) recipe.add_item(item, places);
    lists[which].places = std::move(places);
  });
  detail::HostCsr matrix =
      detail::assemble(host, recipe.row_count, recipe.column_count, 1, std::move(lists));
  host.run_shares(label, matrix.entry_count(), host.concurrency(), [&](detail::Span entries) {
    for (Index i = entries.begin; i < entries.end; ++i) {
      const double draw = Random(i, 1).signed_fraction();
      matrix.values[i] = draw + std::copysign(0.5, draw);
    }
  });
  return matrix;
}

}  // namespace longstride::generators
