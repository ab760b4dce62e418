#pragma once

#include <map>
#include <optional>
#include <vector>

#include <longstride/arch/warpgroups.hpp>
#include "support/emulated_team.hpp"

// The WarpgroupTeam of arch/warpgroups.hpp on the emulator. A box is NaN until it is waited for.
namespace longstride::tests {

class EmulatedWarpgroupTeam : public EmulatedTeam<32, true> {
 public:
  struct BoxMap {
    arch::LinesInMemory from;
    int length;
    int lines;
  };
  struct Arrivals {
    int boxes;
    int round;
  };

  template <class Exec>
  static bool runs_on(const Exec&) {
    return true;
  }

  template <class Exec, class Kernel>
  static void launch(const char* label, const Exec& exec, Index first_team, int teams,
                     const Kernel& kernel) {
    EmulatedTeam::launch(label, exec, first_team, teams, Extended<Kernel>{kernel});
  }

  template <class Exec>
  static std::optional<BoxMap> map_boxes(const Exec&, const arch::LinesInMemory& from, int length,
                                         int lines) {
    const auto address = reinterpret_cast<std::intptr_t>(from.data);
    if ((address | from.line_stride | from.matrix_stride) % 16 != 0) return {};
    return BoxMap{from, length, lines};
  }

  [[nodiscard]] std::uint32_t scratch_address() const {
    return static_cast<std::uint32_t>((rank() + 1) % 8 * arch::scratch_alignment);
  }
  [[nodiscard]] bool is_elected() const { return lane() == 0; }
  static void show_to_mma() {}
  static void expect(Arrivals* arrivals, int boxes) { *arrivals = {boxes, 0}; }

  static void copy_box(std::uint16_t* to, int bytes, const BoxMap& map, int position, int line,
                       int matrix, Arrivals* arrivals) {
    std::memset(to, 0xff, bytes);
    under_way[arrivals].push_back({to, &map, position, line, matrix});
  }

  void wait_for(Arrivals* arrivals, int round) const {
    warp_barrier();
    while ((arrivals->round - round) % 2 == 0) {
      if (std::ssize(under_way[arrivals]) != arrivals->boxes) {
        pause();
        continue;
      }
      for (const Copy& copy : under_way[arrivals]) finish(copy);
      under_way.erase(arrivals);
      ++arrivals->round;
    }
  }

  template <int Depth, arch::MmaForm Form, int Boxes, int Count>
  void warpgroup_mma(float (&sums)[Boxes][Count], const std::uint16_t* a,
                     const std::uint16_t* b) const {
    float rows[2 * Boxes][Depth];
    for (int i = 0; i < 2 * Boxes; ++i) {
      const int row = i / 2 * arch::box_side + warp() * 16 + i % 2 * 8 + Fragments::group(lane());
      read_line(a, Form.a_along_k, row, Form.is_brain_float, rows[i]);
    }
    for (int j = 0; j < Count / 2; ++j) {
      float column[Depth];
      read_line(b, Form.b_along_k, j / 2 * 8 + 2 * Fragments::k_of(lane()) + j % 2,
                Form.is_brain_float, column);
      for (int i = 0; i < 2 * Boxes; ++i) {
        float& sum = sums[i / 2][j / 2 * 4 + i % 2 * 2 + j % 2];
        for (int k = 0; k < Depth; ++k) sum += rows[i][k] * column[k];
      }
    }
  }

 private:
  template <class Kernel>
  struct Extended {
    static constexpr int threads = Kernel::threads;
    static constexpr int scratch_bytes = Kernel::scratch_bytes;
    const Kernel& kernel;

    void operator()(const EmulatedTeam& team) const { kernel(EmulatedWarpgroupTeam(team)); }
  };

  struct Copy {
    std::uint16_t* to;
    const BoxMap* map;
    Index position;
    Index line;
    Index matrix;
  };

  explicit EmulatedWarpgroupTeam(const EmulatedTeam& team) : EmulatedTeam(team) {}

  static void finish(const Copy& copy) {
    const auto& [from, length, lines] = *copy.map;
    for (int i = 0; i < length * lines; ++i) {
      const Index line = copy.line + i / length;
      const Index position = copy.position + i % length;
      const Index offset = (copy.matrix * from.matrix_stride + line * from.line_stride) / 2;
      copy.to[arch::place_in_box(length, i / length, i % length)] =
          line < from.lines && position < from.length && copy.matrix < from.matrices
              ? static_cast<const std::uint16_t*>(from.data)[offset + position]
              : 0;
    }
  }

  /// A row of A or a column of B.
  template <int Depth>
  void read_line(const std::uint16_t* panel, bool along_k, int which, bool is_brain_float,
                 float (&values)[Depth]) const {
    if ((scratch_address() + 2 * (panel - scratch<std::uint16_t>())) % arch::panel_alignment != 0) {
      throw std::logic_error("a device would misread this misaligned panel");
    }
    const int inner = which % arch::box_side;
    const std::uint16_t* box = panel + Index{which - inner} * Depth;
    for (int k = 0; k < Depth; ++k) {
      const std::uint32_t bits = box[along_k ? arch::place_in_box(Depth, inner, k)
                                             : arch::place_in_box(arch::box_side, k, inner)];
      values[k] =
          is_brain_float ? detail::bit_cast<float>(bits << 16) : detail::widen_float16(bits);
    }
  }

  static inline std::map<const Arrivals*, std::vector<Copy>> under_way;
};

}  // namespace longstride::tests

template <>
struct longstride::arch::WarpgroupsOf<longstride::tests::EmulatedTeam<32, true>>
    : std::type_identity<tests::EmulatedWarpgroupTeam> {};
