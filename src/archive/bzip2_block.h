#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace cudaup::archive {

// Decodes one block of a bzip2 file. libbz2 spends most of its time waiting on one chain of cache
// misses, and this follows many at once. Its buffers are reused from block to block.
class Bzip2Block {
public:
    static constexpr std::uint64_t signature = 0x314159265359;
    static constexpr std::size_t longest = 900000;
    static constexpr std::size_t longest_packed = 2'500'000;

    // False if no sound block starts at that bit.
    bool decode(std::string_view bytes, std::uint64_t bit);

    // Writes out its runs. False if the checksum is wrong.
    bool expand(std::string& output) const;

    // In bits from this block's start; zero if it is the file's last.
    std::uint64_t distance_to_next = 0;

private:
    static constexpr std::size_t lanes = 32;
    static constexpr std::size_t links_ahead = 16;  // one cache line
    using Counts = std::array<std::uint32_t, 256>;
    class Bits;

    bool read_symbols(Bits& source, Counts& counts);
    void unsort(std::uint32_t origin, Counts counts);

    template <typename Value>
    using Buffer = std::unique_ptr<Value[]>;  // NOLINT(modernize-avoid-c-arrays): left unwritten

    Buffer<std::uint8_t> text_{new std::uint8_t[longest + 32]};
    Buffer<std::uint32_t> links_{new std::uint32_t[longest + links_ahead]};
    Buffer<std::uint8_t> pieces_{new std::uint8_t[lanes * longest]};
    std::size_t size_ = 0;
    std::uint32_t checksum_ = 0;
};

}  // namespace cudaup::archive
