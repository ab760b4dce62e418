#include "checks/memory_meter.hpp"

#include "checks/device.hpp"

namespace longstride::checks {
namespace {

namespace tools = Kokkos::Tools::Experimental;

/// Callbacks have no argument for it, so the running meter is global.
class Meter {
 public:
  Meter() : before_(tools::get_callbacks()) {
    running = this;
    tools::set_allocate_data_callback(record<1>);
    tools::set_deallocate_data_callback(record<-1>);
  }
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter() { tools::set_callbacks(before_); }

  MemoryUse use;

 private:
  template <int Sign>
  static void record(Kokkos::Tools::SpaceHandle space, const char* label, const void* data,
                     std::uint64_t bytes) {
    const auto other_tool =
        Sign > 0 ? running->before_.allocate_data : running->before_.deallocate_data;
    if (other_tool != nullptr) other_tool(space, label, data, bytes);
    // Kokkos reports an empty allocation at each team launch on some devices.
    if (bytes == 0 || std::string_view(space.name) != Memory::name()) return;
    MemoryUse& total = running->use;
    total.allocations += Sign > 0 ? 1 : 0;
    total.kept_bytes += Sign * static_cast<Index>(bytes);
    total.peak_bytes = std::max(total.peak_bytes, total.kept_bytes);
  }

  static inline Meter* running = nullptr;
  tools::EventSet before_;
};

}  // namespace

MemoryUse measure_memory(const std::function<void()>& body) {
  Meter meter;  // NOLINT(misc-const-correctness): the callbacks change it.
  body();
  return meter.use;
}

}  // namespace longstride::checks
