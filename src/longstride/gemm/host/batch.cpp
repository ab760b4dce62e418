#include <longstride/gemm/host/batch.hpp>

namespace longstride::detail {
namespace {

class OneThread : public HostExecutor {
 public:
  [[nodiscard]] Index concurrency() const override { return 1; }

 private:
  void run_erased(const char*, Index count, const std::function<void(Index)>& task) const override {
    for (Index which = 0; which < count; ++which) task(which);
  }
};

Index work_of(const Product& batch) {
  return saturating_product(batch.c.size(), std::max<Index>(batch.k(), 8));
}

}  // namespace

HostBatch::HostBatch(const Product& batch, const HostExecutor& host, arch::InstructionSet set)
    : batch_(batch),
      host_(host),
      set_(set),
      workers_(host.workers_for(work_of(batch), Index{1} << 17)),
      bytes_per_worker_(HostGemm(batch.single(0), OneThread(), set).panel_bytes()) {}

bool HostBatch::is_balanced() const {
  return batch_.count() % workers_ == 0 || batch_.count() >= 4 * workers_;
}

void HostBatch::run(std::byte* panels) const {
  host_.run("longstride::gemm::batch", workers_, [&](Index worker) {
    const OneThread alone;
    const Span mine = share(batch_.count(), workers_, worker);
    for (Index which = mine.begin; which < mine.end; ++which) {
      const HostGemm plan(batch_.single(which), alone, set_);
      plan.run(plan.product(), {}, panels + worker * bytes_per_worker_);
    }
  });
}

}  // namespace longstride::detail
