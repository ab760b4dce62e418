#pragma once

#include <zlib.h>

#include <filesystem>
#include <memory>
#include <string_view>

namespace longstride::io {

/// A file that appears whole or not at all. It has no name until commit(), so not even a killed
/// process leaves anything behind; where the file system cannot do that, it has a hidden name.
/// A name that ends in .gz is compressed. Pipes, devices and open descriptors are written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void commit();

 private:
  explicit OutputFile(std::string name);
  [[nodiscard]] std::filesystem::path follow_links(std::filesystem::path path) const;
  [[nodiscard]] int open_target();
  [[noreturn]] void fail(int error) const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  ///< Empty if the target is written directly.
  bool is_nameless_ = false;
  int descriptor_ = -1;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, gzclose};
};

}  // namespace longstride::io
