#include "environment/uv.h"

#include "base/messages.h"
#include "base/table.h"
#include "os/digest.h"
#include "os/paths.h"
#include "os/process.h"
#include "sources/wheel_index.h"
#include "store/bundle.h"
#include "store/entries.h"
#include "store/layouts.h"
#include "survey/library_entry.h"

namespace cudaup::environment {

namespace {

struct UvRelease {
    std::string version;
    std::string sha256;
};

UvRelease own_release() {
    UvRelease release;
    for_each_row("data/tools.tsv", [&](const Row& row) {
        if (row["tool"] == "uv" && row["os"] == name_of(os::host()))
            release = {row.text("version"), row.text("sha256")};
    });
    return release;
}

// Earlier ones do not check a wheel against the hash in its index.
bool is_usable(const fs::path& program) {
    const auto words = split(os::run({.program = program,
                                      .arguments = {"--version"},
                                      .time_limit = std::chrono::seconds(30)})
                                 .out,
                             " ");
    return words.size() > 1 && Version::leading(words[1]) >= Version(0, 13);
}

std::optional<fs::path> stored_uv(const store::Home& home) {
    const auto entry = survey::read_entry(home.entries() / ("uv-" + own_release().version));
    const auto name = program_file("uv", os::host());
    return entry && entry->files.contains(name) ? std::optional(entry->files.at(name))
                                                : std::nullopt;
}

void store_uv_wheel(const fs::path& wheel, const store::Home& home) {
    store::add_entry(home, [&](const fs::path& folder) {
        archive::unpack(wheel, folder, store::place_in_entry);
        return LibrarySet{.root = "uv-" + own_release().version};
    });
}

void store_uv(const std::string& index, const net::Route& route, const store::Home& home,
              net::Progress& progress) {
    const auto [version, sha256] = own_release();
    auto file =
        sources::find_wheel(own_uv_requirement(), {os::host(), {3, 12}, {2, 17}}, {{index}}, route);
    file.sha256 = {sha256};
    progress.say(tr("Fetching {0}", "uv " + version));
    const auto wheel = home.claim_download(file.name());
    net::download(file, wheel, progress);
    store_uv_wheel(wheel, home);
    os::remove_file(wheel);
}

}  // namespace

Requirement own_uv_requirement() {
    return Requirement::parse("uv==" + own_release().version).value();
}

std::optional<Uv> uv_at_hand(const store::Home& home) {
    if (const auto users = os::find_program("uv"); users && is_usable(*users)) return Uv{*users};
    const auto own = stored_uv(home);
    return own && is_usable(*own) ? std::optional(Uv{*own, true}) : std::nullopt;
}

std::optional<Uv> find_or_fetch_uv(const sources::IndexSettings& settings, const store::Home& home,
                                   net::Progress& progress) {
    if (auto uv = uv_at_hand(home)) return uv;
    for (const auto& wheel : home.origins.bundle.empty()
                                 ? os::Paths{}
                                 : os::list_folder(store::Bundle{home.origins.bundle}.wheels())) {
        if (!wheel.filename().string().starts_with("uv-") || stored_uv(home) ||
            os::sha256_of(wheel) != own_release().sha256)
            continue;
        store_uv_wheel(wheel, home);
        return uv_at_hand(home);
    }
    if (stored_uv(home) || !home.origins.bundle.empty() || settings.no_index) return std::nullopt;
    for (auto index : sources::package_indexes(home.origins)) {
        if (index.empty())
            index = settings.index.empty() ? "https://pypi.org/simple" : settings.index;
        try {
            store_uv(index, settings.route(), home, progress);
            return uv_at_hand(home);
        } catch (const Failure& failure) {
            for (const auto& line : failure.finding.evidence) progress.log(line);
            progress.log(failure.finding.summary);
        }
    }
    return std::nullopt;
}

}  // namespace cudaup::environment
