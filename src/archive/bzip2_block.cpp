#include "archive/bzip2_block.h"

#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

namespace cudaup::archive {

// Most significant bit first. Past the end it reads zeros.
class Bzip2Block::Bits {
public:
    Bits(std::string_view bytes, std::uint64_t bit) : bytes_(bytes), next_(bit / 8) {
        take(bit % 8);
    }

    // At least 56 bits, at the top.
    std::uint64_t peek() {
        std::uint64_t word = 0;
        if (next_ + 8 <= bytes_.size()) [[likely]] {
            std::memcpy(&word, bytes_.data() + next_, 8);
        } else if (next_ < bytes_.size()) {
            std::memcpy(&word, bytes_.data() + next_, bytes_.size() - next_);
        }
        held_ |= __builtin_bswap64(word) >> count_;
        next_ += (63 - count_) / 8;
        count_ |= 56U;
        return held_;
    }

    void skip(std::uint64_t count) {
        held_ <<= count;
        count_ -= count;
    }

    std::uint64_t take(std::uint64_t count) {
        const auto value = peek() >> 1U >> (63 - count);
        skip(count);
        return value;
    }

    [[nodiscard]] std::uint64_t position() const { return next_ * 8 - count_; }

private:
    std::string_view bytes_;
    std::uint64_t next_;
    std::uint64_t held_ = 0;
    std::uint64_t count_ = 0;
};

namespace {

constexpr unsigned longest_code = 20;

struct Symbol {
    std::uint16_t value = 0;
    std::uint16_t length = 0;  // zero for none
};

class HuffmanCode {
public:
    bool assign(const std::vector<unsigned>& lengths) {
        std::uint32_t code = 0;  // at the top of 20 bits
        for (unsigned length = 1; length <= longest_code; ++length) {
            const std::uint32_t span = 1U << (longest_code - length);
            for (std::size_t value = 0; value < lengths.size(); ++value) {
                if (lengths[value] != length) continue;
                if (code + span > 1U << longest_code) return false;
                const Symbol symbol{static_cast<std::uint16_t>(value),
                                    static_cast<std::uint16_t>(length)};
                if (length <= quick_bits)
                    std::fill_n(&quick_[code >> rest_bits], span >> rest_bits, symbol);
                if (length > quick_bits) rare_.emplace_back(code + span, symbol);
                code += span;
            }
        }
        return true;
    }

    [[nodiscard]] Symbol at_top_of(std::uint64_t bits) const {
        const auto symbol = quick_[bits >> (64 - quick_bits)];
        if (symbol.length != 0) [[likely]]
            return symbol;
        const auto found =
            std::ranges::upper_bound(rare_, bits >> (64 - longest_code), {}, &Range::first);
        return found != rare_.end() ? found->second : Symbol{};
    }

private:
    static constexpr unsigned quick_bits = 11;
    static constexpr unsigned rest_bits = longest_code - quick_bits;
    using Range = std::pair<std::uint64_t, Symbol>;  // with the first code after it

    std::array<Symbol, 1U << quick_bits> quick_{};
    std::vector<Range> rare_;
};

__m128i load_16(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }

std::uint8_t move_to_front(std::uint8_t* order, unsigned index) {
    const auto value = order[index];
    std::memmove(order + 1, order, index);
    return order[0] = value;
}

// The same for 256 aligned bytes. In compiled code the index is as good as random, so shifting all
// of them is faster than any branch on it.
[[gnu::target("avx2")]] std::uint8_t move_to_front_avx2(std::uint8_t* order, unsigned index) {
    // Less 128, since bytes compare as signed.
    alignas(32) static constexpr auto places = [] {
        std::array<std::int8_t, 256> made{};
        for (int place = -128; auto& each : made) each = static_cast<std::int8_t>(place++);
        return made;
    }();
    const auto value = order[index];
    const auto last = _mm256_set1_epi8(static_cast<char>(index - 128));
    auto before = _mm256_set1_epi8(static_cast<char>(value));
#pragma GCC unroll 8
    for (std::size_t at = 0; at < places.size(); at += sizeof(__m256i)) {
        auto& vector = *reinterpret_cast<__m256i*>(order + at);
        const auto old = vector;
        const auto shifted =
            _mm256_alignr_epi8(old, _mm256_permute2x128_si256(before, old, 0x21), 15);
        const auto stays = _mm256_cmpgt_epi8(*reinterpret_cast<const __m256i*>(&places[at]), last);
        vector = _mm256_blendv_epi8(shifted, old, stays);
        before = old;
    }
    return value;
}

// Lists the bytes that occur, and gives their number.
template <typename Bits>
std::size_t read_alphabet(Bits& bits, std::array<std::uint8_t, 256>& order) {
    std::size_t used = 0;
    const auto ranges = bits.take(16);
    for (unsigned range = 0; range < 16; ++range) {
        const auto bytes = (ranges >> (15 - range) & 1U) != 0 ? bits.take(16) : 0;
        for (unsigned i = 0; i < 16; ++i) {
            if ((bytes >> (15 - i) & 1U) != 0)
                order[used++] = static_cast<std::uint8_t>(range * 16 + i);
        }
    }
    return used;
}

template <typename Bits>
std::vector<std::uint8_t> read_selectors(Bits& bits, std::size_t codes) {
    std::array<std::uint8_t, 8> order{0, 1, 2, 3, 4, 5};
    std::vector<std::uint8_t> selectors(bits.take(15));
    for (auto& selector : selectors) {
        const auto index = static_cast<unsigned>(std::countl_one(bits.peek()));
        if (index >= codes) return {};
        bits.skip(index + 1);
        selector = move_to_front(order.data(), index);
    }
    return selectors;
}

template <typename Bits>
bool read_code(Bits& bits, std::size_t symbols, HuffmanCode& code) {
    std::vector<unsigned> lengths(symbols);
    auto length = static_cast<unsigned>(bits.take(5));
    for (auto& each : lengths) {
        while (length - 1 < longest_code && bits.take(1) != 0)
            length = bits.take(1) != 0 ? length - 1 : length + 1;
        if (length - 1 >= longest_code) return false;
        each = length;
    }
    return code.assign(lengths);
}

// bzip2's CRC has its bits in the other order from zlib's.
std::uint32_t checksum_of(std::string_view bytes) {
    constexpr std::size_t stride = 16;
    static const auto tables = [] {
        std::array<std::array<std::uint32_t, 256>, stride> made{};
        for (std::uint32_t byte = 0; byte < 256; ++byte) {
            std::uint32_t crc = byte << 24U;
            for (auto& table : made) {
                for (int bit = 0; bit < 8; ++bit) crc = crc << 1U ^ (crc >> 31U) * 0x04C11DB7U;
                table[byte] = crc;
            }
        }
        return made;
    }();
    std::uint32_t crc = ~0U;
    for (; bytes.size() >= stride; bytes.remove_prefix(stride)) {
        const auto before = std::exchange(crc, 0);
#pragma GCC unroll 16
        for (std::size_t i = stride; i-- > 0;)
            crc ^= tables[stride - 1 - i][static_cast<std::uint8_t>(bytes[i]) ^
                                          (i < 4 ? before >> (24 - 8 * i) & 0xFFU : 0)];
    }
    for (const char byte : bytes)
        crc = crc << 8U ^ tables[0][crc >> 24U ^ static_cast<std::uint8_t>(byte)];
    return ~crc;
}

}  // namespace

bool Bzip2Block::read_symbols(Bits& source, Counts& counts) {
    alignas(32) std::array<std::uint8_t, 256> order{};
    const auto used = read_alphabet(source, order);
    std::vector<HuffmanCode> codes(source.take(3));
    const auto selectors = read_selectors(source, codes.size());
    if (used == 0 ||
        !std::ranges::all_of(codes, [&](auto& code) { return read_code(source, used + 2, code); }))
        return false;

    const auto to_front = __builtin_cpu_supports("avx2") ? move_to_front_avx2 : move_to_front;
    // Copies, which the compiler can keep in registers across stores of bytes.
    auto bits = source;
    auto* const text = text_.get();
    std::size_t size = 0;
    std::size_t run_weight = 1;
    for (const auto selector : selectors) {
        const auto& code = codes[selector];
        for (int i = 0; i < 50; ++i) {
            const auto [value, length] = code.at_top_of(bits.peek());
            bits.skip(length);
            // The first two symbols are the digits of a run's length.
            const std::size_t count = value < 2 ? run_weight << value : 1;
            if (value == used + 1) {
                source = bits;
                size_ = size;
                return true;
            }
            if (length == 0 || count > longest - size) return false;
            run_weight = value < 2 ? run_weight * 2 : 1;
            const auto byte = value < 2 ? order[0] : to_front(order.data(), value - 1U);
            std::memset(text + size, byte, 16);
            if (count > 16) std::memset(text + size, byte, count);
            counts[byte] += static_cast<std::uint32_t>(count);
            size += count;
        }
    }
    return false;
}

// Inverts the Burrows-Wheeler transform. The text is one chain of links, which is cut at every
// 1024th of them, followed in several lanes at once, and then put together.
void Bzip2Block::unsort(std::uint32_t origin, Counts counts) {
    constexpr std::uint32_t cut = 1U << 31U;
    constexpr std::uint32_t spacing = 1024;
    auto* const links = links_.get();
    auto* const text = text_.get();
    const auto size = static_cast<std::uint32_t>(size_);
    std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0U);
    for (std::uint32_t i = 0; i < size; ++i) {
        auto* const place = links + counts[text[i]]++;
        *place = i << 8U | text[i];
        __builtin_prefetch(place + links_ahead);
    }

    struct Piece {
        std::uint32_t first_link;
        std::uint8_t* begin = nullptr;
        std::uint8_t* end = nullptr;
        std::size_t next = 0;
    };
    std::vector<Piece> pieces;
    const auto cut_at = [&](std::uint32_t at) {
        if ((links[at] & cut) != 0) return;
        pieces.push_back({links[at]});
        links[at] = cut | static_cast<std::uint32_t>(pieces.size() - 1);
    };
    cut_at(origin);
    for (std::uint32_t at = 0; at < size; at += spacing) cut_at(at);

    std::array<std::uint32_t, lanes> link{};
    std::array<std::uint8_t*, lanes> out{};
    std::array<Piece*, lanes> piece{};
    std::size_t started = 0;
    const auto start = [&](std::size_t lane) {
        piece[lane] = &pieces[started++];
        piece[lane]->begin = out[lane];
        link[lane] = piece[lane]->first_link;
    };
    std::size_t busy = std::min(lanes, pieces.size());
    for (std::size_t lane = 0; lane < busy; ++lane) {
        out[lane] = pieces_.get() + lane * longest;
        start(lane);
    }
    while (busy > 0) {
        for (std::size_t lane = 0; lane < busy; ++lane) {
            const auto here = link[lane];
            if ((here & cut) == 0) [[likely]] {
                link[lane] = links[here >> 8U];
                *out[lane]++ = static_cast<std::uint8_t>(here);
                continue;
            }
            piece[lane]->end = out[lane];
            piece[lane]->next = here & ~cut;
            if (started < pieces.size()) {
                start(lane);
            } else {
                --busy;
                std::tie(link[lane], out[lane], piece[lane]) =
                    std::tuple(link[busy], out[busy], piece[busy]);
            }
        }
    }

    // A text that repeats itself goes round a shorter chain several times.
    for (std::size_t index = 0, done = 0; done < size; index = pieces[index].next) {
        const auto length = std::min<std::size_t>(
            static_cast<std::size_t>(pieces[index].end - pieces[index].begin), size - done);
        std::memcpy(text + done, pieces[index].begin, length);
        done += length;
    }
}

bool Bzip2Block::decode(std::string_view bytes, std::uint64_t bit) {
    Bits bits(bytes, bit);
    if (bits.take(48) != signature) return false;
    checksum_ = static_cast<std::uint32_t>(bits.take(32));
    // Its top bit marks a randomised block, which no bzip2 has written since 1999.
    const auto origin = bits.take(25);
    Counts counts{};
    if (!read_symbols(bits, counts) || origin >= size_) return false;
    unsort(static_cast<std::uint32_t>(origin), counts);

    // Several streams may follow each other.
    constexpr std::uint64_t end_of_stream = 0x177245385090;
    constexpr std::uint64_t start_of_stream = 0x425A68;
    distance_to_next = 0;
    while (bits.peek() >> 16U == end_of_stream) {
        bits.take(48);
        bits.take(32);
        bits.take((8 - bits.position() % 8) % 8);
        if (bits.take(32) >> 8U != start_of_stream) return true;
    }
    distance_to_next = bits.position() - bit;
    return true;
}

// Four equal bytes are followed by the number of further ones.
bool Bzip2Block::expand(std::string& output) const {
    const auto* const text = text_.get();
    std::memset(text_.get() + size_, 0, 32);
    output.clear();
    std::size_t copied = 0;
    for (std::size_t at = 0; at + 4 < size_;) {
        const auto same_as = [&](std::size_t offset) {
            return _mm_cmpeq_epi8(load_16(text + at), load_16(text + at + offset));
        };
        const auto runs = static_cast<unsigned>(
            _mm_movemask_epi8(_mm_and_si128(_mm_and_si128(same_as(1), same_as(2)), same_as(3))));
        at += runs == 0 ? 16 : static_cast<std::size_t>(std::countr_zero(runs));
        if (runs == 0 || at + 4 >= size_) continue;
        output.append(reinterpret_cast<const char*>(text + copied), at + 4 - copied)
            .append(text[at + 4], static_cast<char>(text[at]));
        copied = at += 5;
    }
    output.append(reinterpret_cast<const char*>(text + copied), size_ - copied);
    return checksum_of(output) == checksum_;
}

}  // namespace cudaup::archive
