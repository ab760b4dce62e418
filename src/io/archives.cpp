#include "io/archives.hpp"

#include <longstride/base/message.hpp>

namespace longstride::io {
namespace {

using detail::concatenate;

struct Compressor {
  std::string_view magic;
  const char* program;
  const char* suffix;
};

constexpr Compressor compressors[] = {{"BZh", "bzip2", ".bz2"},
                                      {"\375"
                                       "7zXZ",
                                       "xz", ".xz"},
                                      {"\x28\xb5\x2f\xfd", "zstd", ".zst"}};

/// One word for a shell, which no program takes for an option.
std::string for_shell(const std::string& name) {
  std::string word = name.starts_with('-') ? "'./" : "'";
  for (const char c : name) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

}  // namespace

void refuse_packed_file(InputFile& file) {
  const std::string_view start = file.peek(4096);
  const std::string name = for_shell(file.name());
  const auto refuse = [&file](const std::string& what, const std::string& command) {
    file.fail(1, concatenate("this is ", what, "; unpack it with: ", command));
  };
  for (const auto& [magic, program, suffix] : compressors) {
    if (!start.starts_with(magic)) continue;
    // Without its suffix, the program cannot name the output.
    refuse(concatenate("compressed with ", program),
           file.name().ends_with(suffix)
               ? concatenate(program, " -dk ", name)
               : concatenate(program, " -dc ", name, " > ", for_shell(file.name() + ".mtx")));
  }
  if (start.starts_with("PK\3\4")) refuse("a zip archive", "unzip " + name);
  constexpr std::size_t tar_magic_offset = 257;
  if (start.size() >= 512 && start.substr(tar_magic_offset, 5) == "ustar" && start[99] == '\0') {
    refuse("a tar archive", "tar -xf " + name);
  }
}

}  // namespace longstride::io
