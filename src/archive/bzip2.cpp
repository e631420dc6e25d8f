#include "archive/bzip2.h"

#include <algorithm>
#include <thread>

namespace cudaup::archive {
namespace {

constexpr std::size_t window_step = 8'000'000;

}  // namespace

Bzip2Reader::Bzip2Reader(os::InputFile& file)
    : file_(file), blocks_(std::min(std::thread::hardware_concurrency(), 8U) + 4) {}

bool Bzip2Reader::find_more() {
    if (window_) window_start_ += window_step;
    window_ = std::make_shared<std::string>(window_step + Bzip2Block::longest_packed, '\0');
    window_->resize(file_.read_at(window_start_, window_->data(), window_->size()));
    const auto starts = std::string_view(*window_).substr(0, window_step + 5);
    for (unsigned shift = 0; shift < 8; ++shift) {
        // Whichever bit the signature starts at, it fills the next five bytes.
        std::string filled;
        for (unsigned byte = 0; byte < 5; ++byte)
            filled += static_cast<char>(Bzip2Block::signature >> (32 + shift - 8 * byte));
        for (auto at = starts.find(filled, 1); at != std::string::npos;
             at = starts.find(filled, at + 1))
            candidates_.push_back((at - 1) * 8 + shift);
    }
    std::ranges::sort(candidates_);
    return !window_->empty();
}

void Bzip2Reader::start_jobs() {
    while (jobs_.size() < blocks_.size()) {
        while (candidates_.empty()) {
            if ((window_ && window_->size() <= window_step) || !find_more()) return;
        }
        auto* block = &blocks_[jobs_started_++ % blocks_.size()];
        const auto decode = [block, window = window_, bit = candidates_.front()] {
            return block->decode(*window, bit);
        };
        jobs_.push_back({window_start_ * 8 + candidates_.front(), block,
                         std::async(std::launch::async, decode)});
        candidates_.pop_front();
    }
}

std::string_view Bzip2Reader::read() {
    while (next_bit_ != 0) {
        start_jobs();
        if (jobs_.empty()) throw Damaged();
        auto job = std::move(jobs_.front());
        jobs_.pop_front();
        if (job.bit < next_bit_) continue;
        if (job.bit > next_bit_ || !job.is_sound.get() || !job.block->expand(output_))
            throw Damaged();
        next_bit_ = job.block->distance_to_next == 0 ? 0 : job.bit + job.block->distance_to_next;
        return output_;
    }
    return {};
}

}  // namespace cudaup::archive
