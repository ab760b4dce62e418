#pragma once

// Stream capture, in which launches are recorded into a graph that runs later and often.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

#include <longstride/errors.hpp>

namespace longstride::arch {

/// The capture that an instance is in. A back end without graphs has none.
template <class Exec>
class Capture {
 public:
  explicit Capture(const Exec&) {}

  /// Unique in the process, or 0 if there is no capture.
  [[nodiscard]] std::uint64_t number() const { return 0; }

  /// Has the driver call notify(number()) once the graph, its copies and their runs have ended.
  void at_end(void (*)(void* number)) const {}

  /// Returns allocate(), which a capture would otherwise refuse.
  template <class Allocate>
  auto permitting(const Allocate& allocate) const {
    return allocate();
  }
};

// CUDA and HIP differ only in their prefix.
#if defined(KOKKOS_ENABLE_CUDA)
#define LONGSTRIDE_RUNTIME(name) cuda##name
#define LONGSTRIDE_CAPTURE_INFO(exec, ...) cudaStreamGetCaptureInfo(exec.cuda_stream(), __VA_ARGS__)
#elif defined(KOKKOS_ENABLE_HIP)
#define LONGSTRIDE_RUNTIME(name) hip##name
#define LONGSTRIDE_CAPTURE_INFO(exec, ...) \
  hipStreamGetCaptureInfo_v2(exec.hip_stream(), __VA_ARGS__, nullptr, nullptr)
#endif

#ifdef LONGSTRIDE_RUNTIME
template <>
class Capture<Kokkos::DefaultExecutionSpace> {
 public:
  explicit Capture(const Kokkos::DefaultExecutionSpace& exec) {
    auto status = LONGSTRIDE_RUNTIME(StreamCaptureStatusNone);
    require(LONGSTRIDE_CAPTURE_INFO(exec, &status, &number_, &graph_));
    number_ = status == LONGSTRIDE_RUNTIME(StreamCaptureStatusActive) ? number_ + 1 : 0;
  }

  [[nodiscard]] std::uint64_t number() const { return number_; }

  void at_end(void (*notify)(void* number)) const {
    LONGSTRIDE_RUNTIME(UserObject_t) object = nullptr;
    require(LONGSTRIDE_RUNTIME(UserObjectCreate)(
        &object, reinterpret_cast<void*>(number_), notify, 1,
        static_cast<unsigned>(LONGSTRIDE_RUNTIME(UserObjectNoDestructorSync))));
    require(LONGSTRIDE_RUNTIME(GraphRetainUserObject)(graph_, object, 1,
                                                      LONGSTRIDE_RUNTIME(GraphUserObjectMove)));
  }

  template <class Allocate>
  auto permitting(const Allocate& allocate) const {
    const Relaxation relaxation;
    return allocate();
  }

 private:
  class Relaxation {
   public:
    Relaxation() { exchange(); }
    Relaxation(const Relaxation&) = delete;
    Relaxation& operator=(const Relaxation&) = delete;
    ~Relaxation() { exchange(); }

   private:
    void exchange() {
      static_cast<void>(LONGSTRIDE_RUNTIME(ThreadExchangeStreamCaptureMode)(&mode_));
    }

    LONGSTRIDE_RUNTIME(StreamCaptureMode) mode_ = LONGSTRIDE_RUNTIME(StreamCaptureModeRelaxed);
  };

  static void require(LONGSTRIDE_RUNTIME(Error_t) status) {
    if (status == LONGSTRIDE_RUNTIME(Success)) return;
    throw Error(std::string("longstride: stream capture: ") +
                LONGSTRIDE_RUNTIME(GetErrorString)(status));
  }

  unsigned long long number_ = 0;
  LONGSTRIDE_RUNTIME(Graph_t) graph_ = nullptr;
};
#undef LONGSTRIDE_RUNTIME
#undef LONGSTRIDE_CAPTURE_INFO
#endif

}  // namespace longstride::arch
