#include <longstride/core/host_memory.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <optional>
#include <string_view>

#include <longstride/base/message.hpp>
#include <longstride/errors.hpp>

namespace longstride::detail {
namespace {

namespace fs = std::filesystem;

/// The number that follows the word `key` in a file, or that starts the file if `key` is empty.
std::optional<Index> read_number(const fs::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  Index number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

struct ControlGroupFiles {
  const char* limit;
  const char* usage;
  const char* cache_keys[2];
};

constexpr ControlGroupFiles version_1{
    "memory.limit_in_bytes", "memory.usage_in_bytes", {"total_inactive_file", "total_active_file"}};
constexpr ControlGroupFiles version_2{
    "memory.max", "memory.current", {"inactive_file", "active_file"}};

/// A limit may sit on any ancestor of the group. Cached files count as free: they give way.
Index room_in_group(const fs::path& mount, const ControlGroupFiles& files, fs::path group) {
  Index room = largest_index;
  for (;; group = group.parent_path()) {
    const fs::path folder = mount / group.relative_path();
    if (const auto limit = read_number(folder / files.limit)) {
      Index used = read_number(folder / files.usage).value_or(0);
      for (const char* key : files.cache_keys) {
        used -= read_number(folder / "memory.stat", key).value_or(0);
      }
      room = std::min(room, *limit - std::max<Index>(used, 0));
    }
    if (!group.has_relative_path()) return room;
  }
}

Index room_in_control_groups(const fs::path& root) {
  Index room = largest_index;
  const fs::path mounts = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (controllers.empty()) room = std::min(room, room_in_group(mounts, version_2, group));
    if (("," + controllers + ",").find(",memory,") == std::string::npos) continue;
    // A hierarchy with several controllers is mounted under their list, or a link for each.
    room = std::min({room, room_in_group(mounts / controllers, version_1, group),
                     room_in_group(mounts / "memory", version_1, group)});
  }
  return room;
}

Index room_in_address_space(const fs::path& root) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return largest_index;
  return static_cast<Index>(limit.rlim_cur) -
         read_number(root / "proc/self/status", "VmSize:").value_or(0) * 1024;
}

}  // namespace

Index available_host_memory(const fs::path& root) {
  const Index system = saturating_product(
      read_number(root / "proc/meminfo", "MemAvailable:").value_or(largest_index), 1024);
  return std::max<Index>(
      0, std::min({system, room_in_control_groups(root), room_in_address_space(root)}));
}

Index memory_override_or(Index measured) {
  const char* text = std::getenv("LONGSTRIDE_MAX_MEMORY");
  if (text == nullptr || *text == '\0') return measured;
  std::istringstream words(text);
  double amount = -1;
  std::string unit;
  const bool is_number = static_cast<bool>(words >> amount);
  words >> unit;
  Index scale = 1;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    if (is_number && amount >= 0 &&
        (unit == prefix || unit == prefix + "B" || unit == prefix + "iB")) {
      return static_cast<Index>(std::min(amount * static_cast<double>(scale), 0x1p62));
    }
    scale *= 1024;
  }
  throw Error(concatenate("LONGSTRIDE_MAX_MEMORY is ", std::quoted(text),
                          ", which is not a size such as 500000000 or 8G"));
}

std::string format_bytes(Index bytes) {
  if (bytes < 1024) return concatenate(bytes, " bytes");
  auto amount = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  for (; amount >= 1024; ++prefix) amount /= 1024;
  return concatenate(std::fixed, std::setprecision(1), amount, ' ', *prefix, "iB");
}

void throw_out_of_memory(const char* what, const char* space, Index needed, Index available) {
  throw MemoryError(concatenate(what, ": needs ", needed == largest_index ? "more than " : "",
                                format_bytes(needed), " (", needed, " bytes) of ", space,
                                " memory, has ", format_bytes(available)));
}

void throw_host_memory_ran_out(const char* function) {
  throw MemoryError(message(function, "needs more than the ", format_bytes(available_host_memory()),
                            " of Host memory that there is"));
}

}  // namespace longstride::detail
