#include "os/digest.h"

#include <libdeflate.h>

#include <format>

#include "os/files.h"
#include "os/sha256.h"

namespace cudaup::os {
namespace {

std::string in_hex(Sha256& hash) {
    std::string text;
    for (const auto byte : hash.finish()) text += std::format("{:02x}", byte);
    return text;
}

}  // namespace

std::string sha256_of(const fs::path& file) {
    Sha256 hash;
    for_each_block(file, [&](std::string_view bytes) { hash.add(bytes); });
    return in_hex(hash);
}

std::string fingerprint_of(std::string_view text) {
    Sha256 hash;
    hash.add(text);
    return in_hex(hash).substr(0, 12);
}

std::uint32_t crc32_of(const fs::path& file) {
    std::uint32_t crc = 0;
    for_each_block(file, [&](std::string_view bytes) {
        crc = libdeflate_crc32(crc, bytes.data(), bytes.size());
    });
    return crc;
}

}  // namespace cudaup::os
