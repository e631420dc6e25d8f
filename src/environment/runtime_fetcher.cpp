#include "environment/runtime_fetcher.h"

#include <algorithm>
#include <future>

#include "base/lists.h"
#include "base/messages.h"
#include "base/parallel.h"
#include "catalog/library_names.h"
#include "environment/installer.h"
#include "net/failures.h"
#include "os/digest.h"
#include "os/files.h"
#include "os/paths.h"
#include "plan/releases.h"
#include "sources/nvidia_server.h"
#include "store/entries.h"
#include "store/layouts.h"
#include "store/recorded_files.h"
#include "survey/libraries.h"
#include "survey/library_entry.h"

namespace cudaup::environment {
namespace {

std::vector<LibrarySet> linked_libraries(const std::optional<Python>& python) {
    return python ? survey::read_entries(python->site_packages / libraries_folder)
                  : std::vector<LibrarySet>{};
}

// Its name and versions, given the version of the first of the wheels.
LibrarySet entry_for_wheels(const plan::Download& download, const std::string& package,
                            const Version& version) {
    const auto part = download.need.part;
    LibrarySet entry{package + "-" + version.str(), download.cuda};
    if (part == Part::cudnn) return {entry.root, {}, version, download.cuda};
    // Only these wheels are numbered as CUDA itself is.
    if (part != Part::nccl && (part != Part::cuda || contains(package, "cuda-runtime")))
        entry.cuda = version.series();
    if (part == Part::cuda) entry.root = "cuda-wheels-" + entry.cuda.str();
    return entry;
}

void unpack_wheels(const fs::path& folder, const fs::path& entry) {
    auto wheels = os::list_folder(folder);
    std::erase_if(wheels, [](const fs::path& file) { return file.extension() != ".whl"; });
    std::ranges::sort(wheels, std::greater{}, os::size_on_disk);
    for_each_in_parallel(wheels.size(), [&](std::size_t index) {
        // Each has the same licence.
        archive::unpack(wheels[index], entry, [&](std::string_view path) {
            return index > 0 && lower(path).ends_with(".txt") ? std::nullopt
                                                              : store::place_in_entry(path);
        });
    });
    for (const auto& file : store::files_in_tree(folder / "unpacked")) {
        const auto place = store::place_in_entry(file);
        if (!place || os::is_present(entry / *place)) continue;
        os::make_folders((entry / *place).parent_path());
        os::move(folder / "unpacked" / file, entry / *place);
    }
}

// CUDA's components arrive as frameworks come to need them, and one entry holds all of a series.
void add_earlier_components(const std::vector<LibrarySet>& sets, const Version& cuda,
                            const fs::path& entry) {
    for (const auto& set : sets) {
        for (const auto& [name, path] : set.files) {
            const auto link = entry / "lib" / path.filename();
            if (set.cuda == cuda && kind_of_library(name) == LibraryKind::cuda &&
                !os::is_present(link))
                os::link_or_copy(os::real_path(path), link);
        }
    }
}

}  // namespace

plan::Runtime runtime_at_hand(const std::vector<Choice>& choices,
                              const std::optional<Python>& python, const store::Home& home,
                              const std::vector<LibrarySet>& given) {
    const auto own = python ? python->libraries : std::vector<LibrarySet>{};
    auto others = linked_libraries(python);
    auto runtime = plan::find_runtime(choices, own, others);
    if (std::ranges::none_of(runtime, &plan::Need::is_missing)) return runtime;

    append(others, given);
    for (auto& set : home.origins.os == os::host() ? survey::libraries_on_machine()
                                                   : std::vector<LibrarySet>{}) {
        // A toolkit of our own has an entry in the store.
        if (!is_inside(set.root, os::real_path(home.root))) others.push_back(std::move(set));
    }
    append(others, survey::read_entries(home.entries()));
    for (const auto& shared : os::search_path("CUDAUP_SHARED_HOME"))
        append(others, survey::read_entries(store::Home{shared}.entries()));
    return plan::find_runtime(choices, own, others);
}

RuntimeFetcher::RuntimeFetcher(store::Home home, std::vector<plan::Source> sources,
                               std::function<const PackageTool&()> tool, net::Progress& progress,
                               std::optional<sources::Platform> platform)
    : home_(std::move(home)),
      sources_(std::move(sources)),
      tool_(std::move(tool)),
      progress_(progress),
      platform_(std::move(platform)),
      channel_(home_, progress) {}

void RuntimeFetcher::fetch_wheels(const plan::Download& download,
                                  const std::optional<Python>& python, bool yields_cores) const {
    const auto folder =
        home_.claim_download("wheels-" + os::fingerprint_of(join(download.packages, " ")));
    progress_.say(tr("Fetching {0}", title_of(download.need.part)));
    fetch_wheels_into(tool_(), download.packages, folder, platform_, yields_cores);
    // Whatever happens now, these files are of no further use.
    const store::Scratch used(home_);
    const auto fetched = used.folder / "wheels";
    os::move(folder, fetched);

    const auto name = Requirement::parse(download.packages[0]).value().name;
    Version version;
    for (const auto& file : os::list_folder(fetched) + os::list_folder(fetched / "unpacked")) {
        const auto pieces = split(file.filename().string(), "-");
        if (pieces.size() > 1 && normalized_name(pieces[0]) == name)
            version = Version::leading(pieces[1]);
    }
    store::add_entry(home_, [&](const fs::path& entry) {
        auto versions = entry_for_wheels(download, name, version);
        unpack_wheels(fetched, entry);
        if (!download.need.components_stored.empty())
            add_earlier_components(survey::read_entries(home_.entries()) + linked_libraries(python),
                                   versions.cuda, entry);
        return versions;
    });
}

void RuntimeFetcher::fetch_archives(const plan::Download& download) const {
    const auto& need = download.need;
    const auto title = title_of(need.part);
    store::add_entry(home_, [&](const fs::path& entry) {
        const sources::NvidiaOrder order{title,
                                         plan::releases_serving(need.part, need.build, need.target),
                                         download.packages, store::runtime_layout(need.build.os)};
        const auto release = sources::fetch_from_nvidia(order, entry, home_, progress_);
        const auto name = lower(title) + "-" + release.version.str();
        if (need.part == Part::cudnn)
            return LibrarySet{
                name + "-cuda" + release.cuda.str(), {}, release.version, release.cuda};
        return LibrarySet{name + "-" + os::fingerprint_of(join(download.packages, " ")),
                          release.cuda};
    });
}

void RuntimeFetcher::fetch_round(const std::vector<plan::Download>& downloads,
                                 const std::optional<Python>& python) {
    // One core unpacks a wheel, so the largest must not wait for it.
    const auto largest =
        std::ranges::max_element(downloads, {}, [](const plan::Download& download) {
            return download.estimated_size / std::max<std::size_t>(download.packages.size(), 1);
        });
    const auto fetch = [&](const plan::Download& download) {
        if (download.source == plan::Source::wheels)
            return fetch_wheels(download, python, download.key() != largest->key());
        if (download.source == plan::Source::nvidia) return fetch_archives(download);
        channel_.fetch(download.packages[0], [&](std::vector<plan::CondaPackage> index) {
            return plan::suitable_conda_packages(std::move(index), download);
        });
    };
    std::vector<std::future<void>> tasks;
    for (const auto& download : downloads) {
        tried_.insert(download.key());
        tasks.push_back(std::async(std::launch::async, fetch, download));
    }
    for (auto& task : tasks) {
        try {
            task.get();
        } catch (const Failure& failure) {
            if (failure.finding.code == Code::disk_full) throw;
            failures_.push_back(failure.finding);
        }
    }
}

plan::Runtime RuntimeFetcher::complete(const std::vector<Choice>& choices,
                                       const std::optional<Python>& python,
                                       const std::vector<LibrarySet>& given) {
    for (;;) {
        auto runtime = runtime_at_hand(choices, python, home_, given);
        const auto downloads = plan::next_downloads(runtime, sources_, tried_);
        if (downloads.empty() && plan::lacks_required(runtime))
            throw Failure(net::all_failed(
                tr("{0} could not be fetched", plan::describe_missing(runtime)), failures_));
        if (downloads.empty()) return runtime;
        fetch_round(downloads, python);
    }
}

}  // namespace cudaup::environment
