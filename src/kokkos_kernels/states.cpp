#include "states.hpp"

#include <Kokkos_Core.hpp>
#include <map>
#include <mutex>

namespace longstride::hooks {
namespace {

class States {
 public:
  static States& all() {
    // Never destroyed, because Kokkos may be finalized after the statics.
    static States& states = *[] {
      Kokkos::push_finalize_hook([] { all().entries_.clear(); });
      return new States;
    }();
    return states;
  }

  void keep(const void* key, std::function<bool()> has_ended, std::any state) {
    Entries ended;
    const std::lock_guard lock(mutex_);
    take_ended(ended);
    entries_.emplace(key, Entry{std::move(has_ended), std::move(state)});
  }

  std::any find(const void* key) {
    Entries ended;
    const std::lock_guard lock(mutex_);
    take_ended(ended);
    const auto found = entries_.find(key);
    return found != entries_.end() ? found->second.state : std::any();
  }

 private:
  struct Entry {
    std::function<bool()> has_ended;
    std::any state;
  };
  using Entries = std::map<const void*, Entry>;

  /// Looks at the next few in turn, so that a call's time does not grow with the live handles.
  void take_ended(Entries& ended) {
    constexpr std::size_t most_looks = 16;
    auto next = entries_.upper_bound(last_seen_);
    for (std::size_t left = std::min(entries_.size(), most_looks); left > 0; --left) {
      if (next == entries_.end()) next = entries_.begin();
      const auto entry = next++;
      last_seen_ = entry->first;
      if (entry->second.has_ended()) ended.insert(entries_.extract(entry));
    }
  }

  std::mutex mutex_;  // Nothing is freed under it, because freeing waits for every instance.
  Entries entries_;
  const void* last_seen_ = nullptr;
};

}  // namespace

void keep_state(const void* key, std::function<bool()> has_ended, std::any state) {
  States::all().keep(key, std::move(has_ended), std::move(state));
}

std::any find_state(const void* key) { return States::all().find(key); }

}  // namespace longstride::hooks
