#pragma once

#include <optional>

#include "base/requirement.h"
#include "sources/index_settings.h"
#include "store/home.h"

namespace cudaup::environment {

struct Uv {
    fs::path program;
    bool is_own = false;  // if so, its cache is among cudaup's downloads
};

// The one on PATH if it checks hashes, or else cudaup's own if that has been fetched.
std::optional<Uv> uv_at_hand(const store::Home& home);

// The release that cudaup fetches for itself.
Requirement own_uv_requirement();

// If none is at hand, it fetches cudaup's own from the user's index, and holds it to the hash in
// data/tools.tsv. Nothing if it cannot be had, or does not run here.
std::optional<Uv> find_or_fetch_uv(const sources::IndexSettings& settings, const store::Home& home,
                                   net::Progress& progress);

}  // namespace cudaup::environment
