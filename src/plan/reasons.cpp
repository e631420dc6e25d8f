#include "plan/reasons.h"

#include <algorithm>

#include "base/lists.h"
#include "base/messages.h"
#include "model/installed_build.h"

namespace cudaup::plan {
namespace {

using Kind = Obstacle::Kind;

bool has_gpu_builds(const Build& build) {
    return std::ranges::any_of(catalog::builds(*build.framework, build.os),
                               [](const Build& row) { return row.cuda.known(); });
}

// Whether its makers publish no GPU build of that release for this system.
bool is_dropped(const Build& build) {
    const auto& known = catalog::builds(*build.framework, build.os);
    const auto row = std::ranges::find_if(
        known, [&](const Build& each) { return each.version <= build.version; });
    return row != known.end() && !row->cuda.known();
}

bool runs_in_wsl(const Build& build, Target target) {
    target.os = Os::linux;
    target.driver = target.python = {};
    return std::ranges::any_of(
        catalog::builds(*build.framework, Os::linux), [&](const Build& other) {
            const bool is_alike =
                build.version[0] == 1 && build.framework->has(Quirk::breaking_major)
                    ? other.version[0] == 1
                    : other.version.series() == build.version.series();
            return (is_alike || !has_gpu_builds(build)) && obstacles(other, target).empty();
        });
}

}  // namespace

Code code_of(const Obstacle& obstacle, const Build& build) {
    switch (obstacle.kind) {
        case Kind::python: return Code::python_unsupported;
        case Kind::driver: return Code::driver_too_old;
        case Kind::glibc: return Code::system_too_old;
        case Kind::gpu_too_new: return Code::gpu_too_new;
        case Kind::gpu_too_old:
        case Kind::driver_out_of_reach: return Code::gpu_too_old;
        case Kind::known_fault: return obstacle.fault->code;
        case Kind::no_gpu_build: break;
    }
    return is_dropped(build) ? Code::windows_gpu_unsupported : Code::cpu_only_build;
}

std::string describe(const Obstacle& obstacle, const Build& build, const Target& target) {
    const auto& [kind, needed, card, fault] = obstacle;
    switch (kind) {
        case Kind::known_fault: return std::string(translation_of(fault->symptom));
        case Kind::python: return tr("has no build for Python {0}", target.python.str());
        case Kind::driver:
            return tr("needs driver {0} or newer, and this is {1}", needed.str(),
                      target.driver.str());
        case Kind::glibc:
            return tr("needs glibc {0}, and this system has {1}", needed.str(), target.glibc.str());
        case Kind::driver_out_of_reach:
            return tr("needs driver {0}, which does not support the {1}", needed.str(), card.name);
        case Kind::gpu_too_new:
            return tr("is older than the {0} (capability {1})", card.name, card.capability.str());
        case Kind::gpu_too_old:
            return tr("has no kernels for the {0} (capability {1})", card.name,
                      card.capability.str());
        case Kind::no_gpu_build: break;
    }
    return code_of(obstacle, build) == Code::cpu_only_build
               ? tr("is a CPU-only build")
               : tr("has no GPU support on native Windows");
}

Strings why_ruled_out(const std::vector<Build>& builds, const Target& target) {
    struct Group {
        std::string cause;
        const Build* newest;
        const Build* oldest;
        Strings variants;
    };
    std::vector<Group> groups;
    for (const auto& build : builds) {
        const auto found = obstacles(build, target);
        if (found.empty() && !ranks_below_native(build, target)) continue;
        const auto cause = found.empty() ? tr("would run only through PTX compiled by the driver")
                                         : describe(found[0], build, target);
        // Without variants to tell them apart, two ranges must not overlap.
        const auto first =
            build.variant.empty() && !groups.empty() ? groups.end() - 1 : groups.begin();
        auto group = std::ranges::find(first, groups.end(), cause, &Group::cause);
        if (group == groups.end()) group = groups.insert(group, {cause, &build, &build, {}});
        group->oldest = &build;
        add_once(group->variants, build.variant);
    }
    Strings lines;
    for (auto& [cause, newest, oldest, variants] : groups) {
        auto range = newest->version == oldest->version
                         ? newest->version.str()
                         : tr("{0} to {1}", oldest->version.str(), newest->version.str());
        std::ranges::sort(variants);
        if (!newest->variant.empty()) range += " (" + join(variants, ", ") + ")";
        lines.push_back(tr("{0} {1}", newest->framework->title + " " + range, cause));
    }
    return lines;
}

Finding as_finding(const Obstacle& obstacle, const Build& build, const Target& target,
                   const Build* alternative) {
    Finding finding{code_of(obstacle, build),
                    tr("{0} {1}", build.title(), describe(obstacle, build, target))};
    finding.fix =
        tr("No release of {0} runs on this card; it takes another card", build.framework->title);
    offer(finding, alternative, target);
    switch (obstacle.kind) {
        case Kind::python:
            finding.evidence = {
                tr("it takes Python {0} to {1}", build.python_min.str(), build.python_max.str())};
            finding.offer.clear();
            finding.fix = tr("Use Python {0}: cudaup install with --env NEW_FOLDER gets it for you",
                             obstacle.needed.str());
            break;
        case Kind::driver:
            finding.evidence = {tr("it is built with CUDA {0}", build.cuda.str())};
            finding.fix = tr("Update the NVIDIA driver to {0} or newer", obstacle.needed.str());
            break;
        case Kind::no_gpu_build:
            if (!has_gpu_builds(build))
                finding.summary =
                    tr("{0} {1}", build.framework->title, describe(obstacle, build, target));
            if (runs_in_wsl(build, target))
                finding.fix = alternative != nullptr
                                  ? tr("{0}; or run cudaup inside WSL2", finding.fix)
                                  : tr("Run wsl --install as an administrator, and then run cudaup "
                                       "inside WSL2");
            break;
        case Kind::known_fault:
            finding.evidence = {tr("source    {0}", obstacle.fault->source)};
            break;
        case Kind::glibc: break;
        case Kind::gpu_too_old:
        case Kind::gpu_too_new:
        case Kind::driver_out_of_reach:
            if (build.os == Os::windows && alternative != nullptr && runs_in_wsl(build, target))
                finding.fix = tr("{0}; or run cudaup inside WSL2", finding.fix);
            finding.evidence = {tr("it is built with CUDA {0}", build.cuda.str())};
            if (build.kernels.known())
                finding.evidence.push_back(tr("it holds {0}", join(build.kernels.names(), " ")));
            if (obstacle.kind == Kind::gpu_too_old && obstacle.needed.known()) {
                finding.evidence.push_back(
                    tr("its CUDA and cuDNN need capability {0}", obstacle.needed.str()));
            }
    }
    if (!finding.offer.empty() && build.version[0] == 1 && alternative->version[0] > 1 &&
        build.framework->has(Quirk::breaking_major)) {
        finding.evidence.push_back(
            tr("{0} runs here, but cannot run most code written for version 1", finding.offer));
        if (build.os == Os::windows && runs_in_wsl(build, target))
            finding.fix =
                tr("Run wsl --install as an administrator, and then run cudaup inside WSL2");
    }
    return finding;
}

std::string ptx_caveat() {
    return tr(
        "It has no native kernels for this card, so the driver compiles its PTX, "
        "which can take 30 minutes on the first run");
}

std::string runtime_title(const Build& build) {
    return "CUDA " + build.cuda.str() + (build.cudnn.known() ? ", cuDNN " + build.cudnn.str() : "");
}

std::string release_spec(const Build& build) {
    const auto& framework = *build.framework;
    const bool is_anothers_build = build.index != framework.index;
    return (is_anothers_build || !has(framework.packages, framework.name) ? build.package
                                                                          : framework.name) +
           "==" + build.version.str();
}

void offer(Finding& finding, const Build* build, const Target& target) {
    if (build == nullptr) return;
    // The variant is named if it alone avoids a fault.
    const auto& known = catalog::builds(*build->framework, build->os);
    const bool has_faulty_twin = std::ranges::any_of(known, [&](const Build& other) {
        return other.version == build->version && other.cuda > build->cuda &&
               obstacles(other, target).empty() && !catalog::faults_of(other, target.cards).empty();
    });
    finding.offer = has_faulty_twin ? build->spec() : release_spec(*build);
    finding.fix = obstacles(*build, target).empty()
                      ? tr("Use {0}", finding.offer)
                      : tr("Use {0}, which takes Python {1} to {2}", finding.offer,
                           build->python_min.str(), build->python_max.str());
}

Finding as_finding(const KnownFault& fault, const std::string& title) {
    return as_warning({fault.code,
                       tr("{0} {1}", title, translation_of(fault.symptom)),
                       {tr("source    {0}", fault.source)},
                       fault.fixed_in.empty()
                           ? ""
                           : tr("The first release without this fault is {0}", fault.fixed_in)});
}

std::vector<Finding> fault_warnings(const Build& build, const Target& target) {
    std::vector<Finding> warnings;
    for (const auto* fault : catalog::faults_of(build, target.cards)) {
        if (!fault->refuses) warnings.push_back(as_finding(*fault, build.title()));
    }
    return warnings;
}

std::optional<Finding> package_conflict(const Build& build, const Python& python) {
    const auto& installed = python.frameworks.at(build.framework->name);
    const auto parts = parts_out_of_step(build, python);
    Finding finding{Code::package_conflict, {}};
    if (!parts.empty())
        finding.summary = tr("The parts of {0} are of different versions", build.framework->title);
    if (is_overwritten(*build.framework, installed, build.os))
        finding.summary = tr("Several packages were installed over each other");
    if (installed.files_missing)
        finding.summary =
            tr("{0} is recorded as installed, but files of it are gone or damaged", build.title());
    if (finding.summary.empty()) return std::nullopt;
    for (const auto& package : installed.packages)
        finding.evidence.push_back(package.name + " " + package.version_text);
    for (const auto* package : parts)
        finding.evidence.push_back(package->name + " " + package->version_text);
    return finding;
}

Version newest_python_at(const std::string& date) {
    // From 3.8 each came out in October, and most wheels for it by the next April.
    const int year = Version::leading(date)[0] - (date.substr(4, 3) < "-04" ? 1 : 0);
    return {3, std::max(year - 2012, 6)};
}

}  // namespace cudaup::plan
