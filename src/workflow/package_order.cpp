#include "workflow/package_order.h"

#include <algorithm>
#include <mutex>

#include "base/lists.h"
#include "base/messages.h"
#include "base/parallel.h"
#include "sources/mirrors.h"

namespace cudaup::workflow {
namespace {

using Place = ExtensionWheel::Place;

std::optional<Requirement> pin_against(const Requirement& limit, const Request& request) {
    for (const auto& line : request.lines) {
        auto requirement = lower(line).starts_with(limit.name.substr(0, 2))
                               ? Requirement::parse(line)
                               : std::nullopt;
        const auto pinned = requirement ? requirement->pinned() : std::nullopt;
        if (pinned && requirement.value().name == limit.name && !limit.allows(*pinned))
            return requirement;
    }
    return std::nullopt;
}

// "==" would also take a "+cpu" build from some further index.
std::string line_for(const plan::BuildWheel& wheel, const store::Origins& origins) {
    const auto& build = wheel.choice->build;
    const auto pinned = wheel.requirement.pinned();
    const bool has_twins =
        wheel.requirement.name == build.package && build.tagged && origins.bundle.empty();
    return pinned && has_twins ? build.package + "===" + pinned->str() : wheel.requirement.str();
}

// Tells apart builds whose files have one name.
std::string variant_of(const plan::BuildWheel& wheel) {
    const auto& build = wheel.choice->build;
    if (wheel.place == Place::page || wheel.place == Place::file)
        return build.version.str() + "-" + build.variant;
    return build.variant.empty() ? build.package : build.variant;
}

// No page lists such a file, so nothing has shown yet that its server can be reached.
void require_answer(const net::RemoteFile& file) {
    const auto reply = net::http_get({.url = file.urls.at(0),
                                      .take = [](std::string_view) {},
                                      .goes_on = [](std::uint64_t size) { return size == 0; },
                                      .route = file.route});
    if (reply.end != net::HttpReply::End::stopped && reply.end != net::HttpReply::End::done)
        throw Failure({Code::download_failed, {}, {file.urls[0] + ": " + reply.cause}});
}

// Gives whether the user's own index is one of them.
bool drop_own_index(std::vector<sources::WheelIndex>& servers) {
    return std::erase_if(servers,
                         [](const sources::WheelIndex& server) { return server.url.empty(); }) > 0;
}

}  // namespace

std::vector<sources::WheelIndex> makers_servers(const plan::BuildWheel& wheel,
                                                const store::Origins& origins) {
    if (!origins.bundle.empty() || wheel.place == Place::pypi) return {};
    if (wheel.place != Place::hosts_index)
        return {{sources::extension_address(wheel.address), true}};
    auto build = wheel.choice->build;
    // PyPI's extension may be for another CUDA than PyPI's host.
    if (wheel.requirement.name != build.package &&
        !std::ranges::contains(build.companions, wheel.requirement.name, &Requirement::name))
        build.on_pypi = false;
    auto servers = sources::indexes_for(build, origins);
    return servers[0].url.empty() ? std::vector<sources::WheelIndex>{} : servers;
}

environment::PackageOrder order_for(const plan::PackageChange& change, const Plan& plan,
                                    const Request& request, const store::Origins& origins) {
    environment::PackageOrder order{
        .requirements = request.options + request.lines + plan.on_cpu + texts_of(change.kept),
        .constraints = request.constraints,
        .overrides = request.overrides,
        .excluded = change.excluded,
        .removed = change.removed,
        .preferred = request.preferred,
        .as_of = request.as_of,
        .own_dates = request.own_dates};
    for (const auto& wheel : change.wheels) {
        if (!makers_servers(wheel, origins).empty()) continue;
        order.requirements.push_back(line_for(wheel, origins));
        order.only_wheels.push_back(wheel.requirement.name);
    }
    for (const auto& pin : change.pins) {
        if (!pin_against(pin, request)) order.requirements.push_back(pin.str());
    }
    for (const auto& limit : change.limits) {
        if (!pin_against(limit, request)) order.constraints.push_back(limit.str());
    }
    for (const auto* extension : change.built)
        order.excluded.push_back(extension->requirement.name);
    const auto setuptools = Requirement::parse(environment::setuptools_with_pkg_resources).value();
    if (!request.as_of.empty() && request.as_of < "2026" && !pin_against(setuptools, request))
        order.requirements.push_back(setuptools.str());
    for (const auto& choice : plan.choices) {
        const auto& framework = *choice.build.framework;
        const auto date = catalog::end_of_series(framework, choice.build.version);
        for (const auto& name : date.empty() ? Strings{} : framework.followers)
            order.own_dates.emplace(name, date);
    }
    // A lock's pin of a GPU package knows nothing of the build that stands for it.
    std::erase_if(order.constraints, [](const std::string& line) {
        return Spec::of(Requirement::parse(line).value_or(Requirement())).has_value();
    });
    return order;
}

std::vector<Finding> yielded_limits(const plan::PackageChange& change, const Request& request) {
    std::vector<Finding> warnings;
    for (const auto& limit : change.limits) {
        if (const auto pin = pin_against(limit, request))
            warnings.push_back(as_warning(
                {Code::requirement_changed,
                 tr("{0} stays as it is pinned, though the framework is known to need {1}",
                    pin->str(), limit.str())}));
    }
    return warnings;
}

Finding companion_warning(const std::string& names, const Finding& cause) {
    return as_warning({Code::companion_missing, tr("{0} could not be had, and is left out", names),
                       cause.evidence, tr("Run cudaup install {0} to try again", names)});
}

void fetch_makers_wheels(const plan::PackageChange& change, const sources::Platform& platform,
                         const environment::PackageTool& tool, environment::PackageOrder& order) {
    std::mutex mutex;
    const auto fetch = [&](std::size_t index) {
        const auto& wheel = change.wheels[index];
        auto servers = makers_servers(wheel, tool.home().origins);
        const bool is_on_own_index = drop_own_index(servers);
        if (servers.empty()) return;
        try {
            const auto file =
                sources::fetch_wheel(wheel.requirement, variant_of(wheel), platform, servers,
                                     tool.route(), tool.home(), tool.progress());
            const std::scoped_lock lock(mutex);
            order.wheels.push_back(file);
        } catch (const Failure& failure) {
            const std::scoped_lock lock(mutex);
            if (is_on_own_index && failure.finding.code == Code::download_failed)
                return order.requirements.push_back(line_for(wheel, tool.home().origins));
            if (!wheel.is_optional) throw;
            tool.progress().warn(companion_warning(wheel.requirement.name, failure.finding));
        }
    };
    constexpr std::size_t at_once = 4;
    for_each_in_parallel(change.wheels.size(), fetch, at_once);
}

Requirements name_makers_wheels(const plan::PackageChange& change,
                                const sources::Platform& platform,
                                const environment::PackageTool& tool,
                                environment::PackageOrder& order) {
    Requirements twins;
    for (const auto& wheel : change.wheels) {
        auto servers = makers_servers(wheel, tool.home().origins);
        drop_own_index(servers);
        if (servers.empty()) continue;
        try {
            const auto file =
                sources::find_wheel(wheel.requirement, platform, servers, tool.route());
            if (wheel.place == Place::file) require_answer(file);
            order.requirements.push_back(wheel.requirement.name + " @ " + file.urls.at(0) +
                                         (file.sha256.empty() ? "" : "#sha256=" + file.sha256[0]));
        } catch (const Failure& failure) {
            if (wheel.is_optional) continue;
            tool.progress().warn(as_warning({failure.finding.code,
                                             tr("Its makers' server did not give {0}, so what it "
                                                "depends on is taken from PyPI or left open",
                                                wheel.requirement.str()),
                                             failure.finding.evidence}));
            const auto& build = wheel.choice->build;
            const auto is_twin = [&](const Build& other) {
                return other.version == build.version && other.on_pypi;
            };
            const bool has_twin =
                wheel.place == Place::hosts_index &&
                std::ranges::any_of(catalog::builds(*build.framework, Os::linux), is_twin);
            has_twin ? twins.push_back(wheel.requirement)
                     : order.excluded.push_back(wheel.requirement.name);
        }
    }
    append(order.requirements, texts_of(twins));
    return twins;
}

}  // namespace cudaup::workflow
