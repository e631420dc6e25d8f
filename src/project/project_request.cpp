#include <set>

#include "base/lists.h"
#include "model/machine.h"
#include "project/old_forms.h"
#include "project/project.h"
#include "project/reading.h"

namespace cudaup::project {
namespace {

bool is_gpu_line(const Line& line) {
    const auto* framework = line.requirement && line.requirement->url.empty()
                                ? gpu_package(line.requirement->name)
                                : nullptr;
    // An add-on's package without GPU code is an ordinary one.
    return framework != nullptr &&
           !(framework->is_extension() && framework->is_cpu_package(line.requirement.value().name));
}

// The packages that the project's lines lead to in its lock. What a framework itself needs depends
// on its build, so the search stops there.
std::set<std::string> needed_by(const Project& project, const MarkerFacts& facts) {
    Requirements waiting{{""}};
    for (const auto& line : project.lines) {
        if (line.requirement && line.requirement->applies(facts))
            waiting.push_back(*line.requirement);
    }
    std::set<std::string> names;
    std::set<std::pair<std::string, Strings>> seen;
    while (!waiting.empty()) {
        const auto package = std::move(waiting.back());
        waiting.pop_back();
        if (!seen.emplace(package.name, package.extras).second) continue;
        names.insert(package.name);
        const auto needs = project.locked_needs.find(package.name);
        const auto* framework = gpu_package(package.name);
        if (needs == project.locked_needs.end() ||
            (framework != nullptr && !framework->is_extension()))
            continue;
        std::ranges::copy_if(needs->second, std::back_inserter(waiting),
                             [&](const Requirement& need) {
                                 return need.applies({facts.os, facts.python, package.extras});
                             });
    }
    return names;
}

Spec* spec_in(Request& request, const Framework* framework) {
    const auto found = std::ranges::find(request.specs, framework, &Spec::framework);
    return found != request.specs.end() ? &*found : nullptr;
}

// A lock with extras that exclude each other has a version for each.
void pin_to_lock(Request& request, const Project& project, const Requirements& versions, Os os) {
    const auto* framework = gpu_package(versions.front().name);
    const auto* asked = spec_in(request, framework);
    std::optional<Requirement> best;
    for (auto locked : versions) {
        auto& version = locked.specifiers.at(0).version;
        version = with_known_variant(version, *framework, os);
        if (!framework->is_extension() && version.local().empty()) version = version.release();
        if (asked != nullptr && !asked->requirement.allows(version.without_local())) continue;
        const bool is_projects_variant = version.local() == project.variant;
        if (!is_projects_variant && versions.size() > 1) version = version.without_local();
        locked.marker.clear();
        if (!best || is_projects_variant) best = locked;
    }
    if (!best) return;
    // The pin says all that the project's limits did.
    if (auto* spec = spec_in(request, framework)) spec->requirement.specifiers.clear();
    request.add(*best, best->str());
}

Requirement at_most(const Requirements& versions) {
    const auto version_of = [](const Requirement& pin) {
        return pin.specifiers.at(0).version.without_local();
    };
    return {versions[0].name,
            {},
            {{"<=", std::ranges::max(versions | std::views::transform(version_of))}}};
}

void apply_lock(Request& request, const Project& project, const MarkerFacts& facts) {
    std::map<std::string, Requirements> by_name;
    for (const auto& locked : project.locked) {
        if (locked.url.empty() && !comes_with_framework(locked.name))
            by_name[locked.name].push_back(locked);
    }
    const auto needed = by_name.empty() ? std::set<std::string>() : needed_by(project, facts);
    for (const auto& [name, versions] : by_name) {
        auto applying = versions;
        std::erase_if(applying, [&](const Requirement& locked) { return !locked.applies(facts); });
        if (!is_gpu_line({.requirement = versions.front()})) {
            // Where no marker tells two versions apart, the project's own limits must.
            if (applying.size() < 2) append(request.constraints, texts_of(versions));
            if (applying.size() > 1) request.constraints.push_back(at_most(applying).str());
        } else if (needed.contains(name) && !applying.empty()) {
            pin_to_lock(request, project, applying, facts.os);
        }
    }
}

// A constraint limits a GPU package only if something asks for it, which an add-on does for its
// host.
bool is_asked_for(const Request& request, const Framework* framework) {
    return std::ranges::any_of(request.specs, [&](const Spec& spec) {
        return spec.framework == framework || spec.framework->host == framework->name;
    });
}

void apply_limits(Request& request, const Project& project, const MarkerFacts& facts) {
    for (const auto& line : project.overrides) {
        request.overrides.push_back(line.text);
        if (!is_gpu_line(line) || !line.requirement.value().applies(facts)) continue;
        const auto* framework = gpu_package(line.requirement.value().name);
        if (auto* spec = spec_in(request, framework)) spec->requirement.specifiers.clear();
        if (is_asked_for(request, framework)) request.add(line.requirement.value(), line.text);
    }
    for (const auto& line : project.constraints) {
        if (!is_gpu_line(line) ||
            !is_asked_for(request, gpu_package(line.requirement.value().name))) {
            request.constraints.push_back(line.text);
        } else if (line.requirement.value().applies(facts)) {
            request.add(line.requirement.value(), line.text);
        }
    }
}

// An index's variant counts only if the version is there; if not, pip would take PyPI's build.
void apply_variants(Request& request, const Project& project, Os os) {
    for (auto& spec : request.specs) {
        if (spec.framework->is_extension() || !spec.variant.empty()) continue;
        Strings variants;
        for (const auto& other : request.specs) {
            if (other.framework->host == spec.framework->name && !other.variant.empty())
                variants.push_back(other.variant);
        }
        const auto& builds = catalog::builds(*spec.framework, os);
        for (const auto& [index, variant] : project.variants) {
            if (std::ranges::contains(builds, index, &Build::index)) variants.push_back(variant);
        }
        const auto found = std::ranges::find_if(variants, [&](const std::string& variant) {
            return std::ranges::any_of(builds, [&](const Build& build) {
                return build.variant == variant && spec.allows(build);
            });
        });
        if (found != variants.end()) spec.variant = *found;
    }
}

}  // namespace

bool depends_on_python(const Project& project) {
    const auto varies = [](const Requirement& requirement) {
        return contains(requirement.marker, "_version") && gpu_package(requirement.name) != nullptr;
    };
    const auto any_line_varies = [&](const std::vector<Line>& lines) {
        return std::ranges::any_of(
            lines, [&](const Line& line) { return line.requirement && varies(*line.requirement); });
    };
    return any_line_varies(project.lines) || any_line_varies(project.constraints) ||
           any_line_varies(project.overrides) || std::ranges::any_of(project.locked, varies) ||
           std::ranges::any_of(project.locked_needs, [&](const auto& needs) {
               return std::ranges::any_of(needs.second, varies);
           });
}

Request request_of(const Project& project, Os os, const Version& python) {
    const auto newest =
        project.pythons.empty() ? Version(3, newest_python_minor) : project.pythons.back();
    const MarkerFacts facts{os, python.known() ? python : newest};
    Request request{.options = project.options,
                    .pythons = project.pythons,
                    .python_source = project.python_source,
                    .as_of = project.as_of};
    std::map<std::string, std::string> commits;
    for (const auto& locked : project.locked) {
        if (!locked.url.empty()) commits[locked.name] = locked.url;
    }
    for (const auto& line : project.lines) {
        auto requirement = line.requirement.value_or(Requirement());
        if (is_gpu_line(line)) {
            if (requirement.applies(facts)) request.add(requirement, line.text);
        } else if (commits.contains(requirement.name) && line.folder.empty()) {
            requirement.url = commits.at(requirement.name);
            request.lines.push_back(requirement.str());
        } else {
            request.lines.push_back(line.text);
        }
    }
    apply_limits(request, project, facts);
    apply_lock(request, project, facts);
    apply_variants(request, project, os);
    for (auto& spec : request.specs)
        spec.may_stay_on_cpu = spec.framework->has(Quirk::often_on_cpu) ||
                               spec.framework->is_cpu_package(spec.requirement.name);
    return request;
}

}  // namespace cudaup::project
