#include <algorithm>

#include "base/lists.h"
#include "catalog/cuda.h"
#include "diagnose/load_evidence.h"

namespace cudaup::diagnose {
namespace {

std::string loaded_line(const Load& load) {
    const auto& file = load.file.value();
    return tr("loaded    {0}", file.path.string()) +
           (file.version.known() ? "  (" + file.version.str() + ")" : "");
}

// A build that uses only one of CUDA's libraries takes any release of its major.
std::string cuda_title(const Build& build) {
    const bool takes_only_cublas =
        std::ranges::all_of(catalog::files_of(Part::cuda, build),
                            [](const std::string& name) { return contains(name, "cublas"); });
    return takes_only_cublas ? "cuBLAS " + std::to_string(build.cuda[0])
                             : "CUDA " + build.cuda.str();
}

std::string cudnn_title(const Build& build) {
    return std::string(trim("cuDNN " + build.cudnn.str()));
}

// The folders that hold the missing files, if every one of them is somewhere.
std::vector<fs::path> folders_holding(const Subject& subject, const Loads& missing) {
    std::vector<fs::path> folders;
    const auto copies = known_copies(subject);
    for (const auto* load : missing) {
        const auto name = lower(load->name);
        const auto copy = std::ranges::find_if(
            copies, [&](const LibrarySet* set) { return set->files.contains(name); });
        if (copy == copies.end()) return {};
        const auto folder = (*copy)->files.at(name).parent_path();
        add_once(folders, folder);
    }
    return folders;
}

Finding out_of_reach(const Subject& subject, const Loads& missing,
                     const std::vector<fs::path>& folders, const std::string& needs) {
    Finding finding{Code::library_missing,
                    tr("{0} needs {1}, which is here but not where this Python looks",
                       subject.build.title(), needs),
                    search_evidence(missing)};
    auto does = tr("makes this environment load it");
    auto at = finding.evidence.begin() + 1;
    for (const auto& folder : folders)
        at = finding.evidence.insert(at, tr("found in  {0}", folder.string())) + 1;
    const auto is_for_new_terminals = [&](const fs::path& folder) {
        return std::ranges::any_of(
            subject.machine.system.path_of_new_terminals,
            [&](const fs::path& entry) { return lower(entry.string()) == lower(folder.string()); });
    };
    if (subject.python.is_from_store()) {
        finding.evidence.insert(at, tr("Python from the Microsoft Store does not search PATH"));
    } else if (std::ranges::all_of(folders, is_for_new_terminals)) {
        finding.code = Code::stale_environment;
        finding.summary =
            tr("This terminal's PATH is older than the system's, and lacks {0}", needs);
        does = tr("makes this environment load it; opening a new terminal works too");
    }
    return subject.mended(finding, does);
}

Finding absent(const Subject& subject, const Loads& missing, const std::string& needs) {
    const auto title = subject.build.title();
    Finding finding{Code::library_missing, tr("{0} needs {1}, which was not found", title, needs),
                    search_evidence(missing)};
    const auto& first = missing[0]->name;
    const bool is_cuda = kind_of_library(first) == LibraryKind::cuda;
    Strings versions;
    auto at = finding.evidence.begin() + 1;
    for (const auto* set : known_copies(subject)) {
        const auto similar = std::ranges::find_if(set->files, [&](const auto& file) {
            return stem_in_name(file.first) == stem_in_name(first) && file.first != lower(first);
        });
        if (similar == set->files.end()) continue;
        at = finding.evidence.insert(at, tr("found     {0}", similar->second.string())) + 1;
        const auto version = is_cuda ? "CUDA " + set->cuda.str() : "cuDNN " + set->cudnn.str();
        if (!version.ends_with(' ') && !std::ranges::contains(versions, version))
            versions.push_back(version);
    }
    if (!versions.empty())
        finding.summary =
            tr("{0} needs {1}, and this machine has {2}", title, needs, join(versions, ", "));
    return supplied(finding, subject, needs);
}

// As when root made the environment, and its libraries lie in root's own folder.
std::optional<Finding> check_access(const Subject& subject, const Loads& missing) {
    const auto& loads = subject.installed.loads;
    const auto closed = std::ranges::find_if(loads, [](const Load& load) {
        return !load.closed.empty() && !load.file && is_nvidia_runtime(kind_of_library(load.name));
    });
    if (closed == loads.end()) return std::nullopt;
    const auto quoted = [&](const fs::path& path) {
        return quoted_for_shell(path.string(), subject.build.os);
    };
    const auto& python = subject.python;
    return Finding{
        Code::library_missing,
        tr("The libraries of {0} are in {1}, which this user cannot read", subject.build.title(),
           closed->closed.string()),
        {search_evidence(missing)[0]},
        is_inside(closed->closed, python.prefix)
            ? tr("Have its owner give all users read access to {0}", quoted(closed->closed))
            : tr("Have the environment's owner run cudaup install {0} --python {1}, which puts "
                 "them into the environment",
                 subject.build.framework->name, quoted(python.executable))};
}

std::optional<Finding> check_presence(const Subject& subject) {
    const auto missing =
        missing_loads(subject, {LibraryKind::cuda, LibraryKind::cudnn, LibraryKind::cupti});
    const auto renamed = loads_where(subject.installed, [](const Load& load) {
        return load.file && is_nvidia_runtime(kind_of_library(load.name)) &&
               kind_of_library(load.name) != LibraryKind::cupti &&
               is_renamed(load.name, load.file->built_name);
    });
    Strings wanted;
    for (const auto& loads : {missing, renamed}) {
        for (const auto* load : loads) {
            const auto title = kind_of_library(load->name) == LibraryKind::cudnn
                                   ? cudnn_title(subject.build)
                                   : cuda_title(subject.build);
            add_once(wanted, title);
        }
    }
    if (wanted.empty()) return std::nullopt;
    const auto needs = join(wanted, " + ");
    if (!renamed.empty()) {
        Finding finding{
            Code::library_renamed,
            tr("{0} is really {1} under another name, and {2} needs {3}", renamed[0]->name,
               renamed[0]->file.value().built_name, subject.build.title(), needs)};
        for (const auto* load : renamed) finding.evidence.push_back(loaded_line(*load));
        if (!missing.empty()) finding.evidence.push_back(search_evidence(missing)[0]);
        return supplied(finding, subject, needs);
    }
    if (auto finding = check_access(subject, missing)) return finding;
    const auto folders = folders_holding(subject, missing);
    const bool can_wire = !folders.empty() && !subject.build.brings_all();
    return can_wire ? out_of_reach(subject, missing, folders, needs)
                    : absent(subject, missing, needs);
}

std::optional<Finding> check_cudnn(const Subject& subject) {
    const auto& build = subject.build;
    const auto parts = loads_where(subject.installed, [&](const Load& load) {
        // A front library that the build carries only passes calls on to the parts.
        const bool is_stray = build.has(Quirk::stray_cudnn) && is_main_cudnn(load.name);
        return load.file && load.file->version.known() &&
               kind_of_library(load.name) == LibraryKind::cudnn && !is_stray;
    });
    if (parts.empty()) return std::nullopt;
    const auto& file = parts[0]->file.value();
    auto finding = supplied({Code::library_conflict, {}, {loaded_line(*parts[0])}}, subject,
                            cudnn_title(build));
    for (const auto* part : parts) {
        if (part->file.value().version.starts_with(file.version, 3)) continue;
        finding.summary = tr("Parts of cuDNN {0} and {1} would be loaded together",
                             file.version.str(), part->file.value().version.str());
        finding.evidence.push_back(loaded_line(*part));
        return finding;
    }
    const auto its_cuda = file.cuda.known() ? file.cuda : build.cuda;
    if (!build.cudnn.known() || cudnn_serves(file.version, its_cuda, build, subject.target))
        return std::nullopt;

    auto any_driver = subject.target;
    any_driver.driver = {};
    if (!cudnn_serves(file.version, build.cuda, build, {.os = build.os})) {
        finding.summary = tr("{0} needs {1}, and would load {2}", build.title(), cudnn_title(build),
                             file.version.str());
    } else if (!cudnn_serves(file.version, build.cuda, build, any_driver)) {
        finding.summary = tr("cuDNN {0} needs capability {1}, which the card lacks",
                             file.version.str(), catalog::cudnn(file.version).capability_min.str());
    } else if (!cudnn_serves(file.version, its_cuda, build, any_driver)) {
        finding.summary = tr("cuDNN {0} is built for CUDA {1}, and {2} for {3}", file.version.str(),
                             its_cuda.str(), build.title(), build.cuda.str());
        // Within a major that mostly works, if the driver is new enough for it.
        if (its_cuda[0] == build.cuda[0] &&
            driver_meets(subject.target.driver, catalog::cuda(its_cuda, build.os).driver_floor))
            finding.severity = Severity::warning;
    } else {
        return std::nullopt;
    }
    for (const auto* set : known_copies(subject)) {
        if (!set->cudnn.known() ||
            !cudnn_serves(set->cudnn, set->cudnn_cuda, build, subject.target))
            continue;
        const auto good = set->files.find(lower(parts[0]->name));
        if (good == set->files.end() || good->second == file.path) continue;
        finding.evidence.push_back(tr("it hides  {0}", good->second.string()) + "  (" +
                                   set->cudnn.str() + ")");
        return finding;
    }
    finding.code = Code::cudnn_version_mismatch;
    return finding;
}

std::optional<Finding> check_jit_link(const Subject& subject) {
    const auto named = [&](const char* stem) {
        return loads_where(subject.installed, [&](const Load& load) {
            return load.file && stem_in_name(load.name) == stem;
        });
    };
    const auto linker = named("nvjitlink");
    const auto sparse = named("cusparse");
    if (linker.empty() || sparse.empty()) return std::nullopt;
    const auto& have = linker[0]->file.value().version;
    const auto& needed = sparse[0]->file.value().cuda;
    if (!have.known() || have >= needed) return std::nullopt;
    return supplied(
        {Code::library_conflict,
         tr("cuSPARSE needs nvJitLink {0}, and would load {1}", needed.str(), have.str()),
         {loaded_line(*linker[0]), loaded_line(*sparse[0])}},
        subject, cuda_title(subject.build));
}

}  // namespace

Findings check_nvidia_libraries(const Subject& subject) {
    Findings findings;
    for (const auto& finding :
         {check_presence(subject), check_jit_link(subject), check_cudnn(subject)}) {
        // All three have one fix, and usually one cause: the wrong CUDA was installed.
        if (finding && findings.empty()) {
            findings.push_back(*finding);
        } else if (finding) {
            findings[0].evidence.push_back(finding->summary);
        }
    }
    if (const auto missing = missing_loads(subject, {LibraryKind::zlib}); !missing.empty()) {
        const Finding finding{
            Code::zlib_missing,
            tr("cuDNN needs {0}, and fails at the first convolution without it", missing[0]->name),
            search_evidence(missing), tr("As an administrator, install the system's zlib package")};
        findings.push_back(subject.build.os == Os::windows ? supplied(finding, subject, "zlibwapi")
                                                           : finding);
    }
    return findings;
}

}  // namespace cudaup::diagnose
