#include "workflow/install.h"

#include <algorithm>
#include <future>
#include <mutex>

#include "base/lists.h"
#include "base/messages.h"
#include "diagnose/diagnosis.h"
#include "environment/installer.h"
#include "environment/jupyter_kernel.h"
#include "environment/runtime_fetcher.h"
#include "environment/venv.h"
#include "model/installed_build.h"
#include "os/paths.h"
#include "store/environments.h"
#include "survey/python.h"
#include "survey/wiring.h"
#include "workflow/extension_build.h"
#include "workflow/package_order.h"
#include "workflow/preflight.h"
#include "workflow/resolving_tool.h"
#include "workflow/uv_project.h"

namespace cudaup::workflow {
namespace {

// A build that brings its own libraries, and that the user installed, is left alone until it needs
// the hook.
environment::HookChange hook_for(const std::vector<Choice>& choices, const plan::Runtime& runtime,
                                 const Python& python, bool is_new) {
    auto layout = plan::lay_out(choices, runtime, python);
    std::erase_if(layout.wirings, [&](const auto& named) {
        return named.second.only_if_shadowed && !is_new &&
               !os::is_file(survey::wiring_file(python.site_packages, named.first)) &&
               !named.second.is_shadowed(os::split_search_path(python.launch.search_path),
                                         os::is_present);
    });
    return environment::hook_change(layout, python);
}

// The plan's builds as their own files describe them, and any that a dependency brought along.
std::vector<Choice> installed_choices(const Plan& plan, const Machine& machine,
                                      const Python& python) {
    std::vector<Choice> choices;
    for (const auto& build : builds_with_cuda(python, machine.os)) {
        const auto planned =
            std::ranges::find(plan.choices, build.framework,
                              [](const Choice& choice) { return choice.build.framework; });
        const Target target = planned != plan.choices.end()
                                  ? planned->target
                                  : Target{machine.os, machine.gpus.cards, machine.gpus.driver};
        if (planned != plan.choices.end() || obstacles(build, target).empty())
            choices.push_back({build, target, true});
    }
    return choices;
}

// Python goes on taking such a package, and cudaup changes nothing outside the environment.
std::vector<Finding> packages_in_the_way(Machine machine, const Python& python) {
    if (!std::ranges::contains(python.packages, Package::Place::ahead, &Package::place)) return {};
    machine.python = python;
    std::vector<Finding> warnings;
    for (const auto& finding : diagnose::diagnose(machine).findings) {
        if (finding.code == Code::package_outside) warnings.push_back(as_warning(finding));
    }
    return warnings;
}

class Installation {
public:
    Installation(const Work& work, journal::Change& change, const store::Home& home,
                 net::Progress& progress)
        : work_(work),
          machine_(work.survey.machine),
          plan_(work.resolved.plan),
          change_(change),
          home_(home),
          progress_(progress),
          fetcher_(
              home, work.choices.sources,
              [this]() -> const environment::PackageTool& { return tool(); }, progress) {}

    fs::path run() {
        python_ = machine_.python ? *machine_.python : create_environment();
        store::remember_environment(home_, python_.prefix);
        if (work_.installs_packages || !machine_.python) install_beside_fetching();

        const auto python =
            work_.installs_packages ? survey::inspect_python(python_.executable) : python_;
        const auto choices = installed_choices(plan_, machine_, python);
        const auto runtime = fetcher_.complete(choices, python, work_.choices.given);
        environment::apply_hook_change(
            hook_for(choices, runtime, python, !work_.packages.wheels.empty()), python, home_,
            change_);
        if (!work_.packages.built.empty() ||
            (work_.installs_packages && !work_.resolved.wanted.compiled.empty()))
            build_extensions(work_, environment::PackageTool(python, home_, progress_), change_);
        for (const auto& line : work_.installs_packages ? work_.resolved.wanted.itself : Strings{})
            environment::install_alone(tool(), line, change_);
        if (work_.edits_project) edit_uv_project(work_.resolved, tool(), change_);
        if (work_.choices.registers_kernel)
            environment::register_kernel(
                python, choices.empty() ? "Python" : choices[0].build.framework->title, change_);
        for (const auto& warning :
             work_.empty() ? std::vector<Finding>{} : plan::missing_part_warnings(runtime))
            progress_.warn(warning);
        for (const auto& warning : packages_in_the_way(machine_, python)) progress_.warn(warning);
        return python.executable;
    }

private:
    // Made on first use: linking libraries that are at hand takes no installer at all.
    const environment::PackageTool& tool() {
        const std::scoped_lock lock(mutex_);
        return tool_ ? *tool_ : tool_.emplace(python_, home_, progress_);
    }

    Python create_environment() {
        const auto folder = work_.environment();
        progress_.say(tr("Creating {0}", folder.string()));
        auto uv = std::async(std::launch::async, [&] {
            return environment::needs_fetched_python(plan_.python, machine_.interpreters, home_) &&
                   environment::find_or_fetch_uv(sources::combined_settings(folder), home_,
                                                 progress_);
        });
        environment::create_venv(folder, plan_.python, machine_.interpreters, change_, home_,
                                 progress_);
        uv.get();
        return survey::inspect_python(survey::interpreter_in(folder).value());
    }

    void complete_environment() {
        const auto folder = work_.environment();
        environment::install_bundled_pip(tool(), change_);
        change_.environment_is_usable();
        if (python_.is_closed_to_others) {
            progress_.warn(
                as_warning({Code::python_unreadable,
                            tr("Other users can read {0}, but not the Python that it runs on",
                               folder.string()),
                            {},
                            tr("If they are to use it, run cudaup doctor --fix --env {0}",
                               quoted_for_shell(folder.string(), os::host()))}));
        }
    }

    void install_beside_fetching() {
        if (!work_.packages.wheels.empty() && !tool().has_uv())
            check_path_length(python_.site_packages, true);
        auto fetching = std::async(std::launch::async, [&] {
            if (!work_.downloads.empty())
                fetcher_.complete(plan_.choices, machine_.python, work_.choices.given);
        });
        try {
            if (!machine_.python) complete_environment();
            if (work_.installs_packages) install_packages();
        } catch (...) {
            os::interrupt();
            throw;
        }
        fetching.get();
    }

    void install_packages() {
        auto order = work_.order(home_);
        append(order.requirements, work_.resolved.wanted.runs_code);
        fetch_makers_wheels(work_.packages, {machine_.os, plan_.python, os::glibc_version()},
                            tool(), order);
        const auto warn_of_conda = [&](const Strings& names) {
            progress_.warn(as_warning(
                {Code::package_conflict,
                 tr("conda's {0} was replaced, and conda still lists it", join(names, ", ")),
                 {},
                 tr("cudaup undo puts it back")}));
        };
        Strings optional;
        for (const auto& wheel : work_.packages.wheels) {
            if (wheel.is_optional && has(order.requirements, wheel.requirement.str()))
                optional.push_back(wheel.requirement.str());
        }
        try {
            environment::install_packages(tool(), order, change_, warn_of_conda);
        } catch (const Failure& failure) {
            if (optional.empty() || failure.finding.code != Code::install_failed) throw;
            std::erase_if(order.requirements,
                          [&](const std::string& line) { return has(optional, line); });
            environment::install_packages(tool(), order, change_, warn_of_conda);
            progress_.warn(companion_warning(join(optional, " "), failure.finding));
        }
    }

    const Work& work_;
    const Machine& machine_;
    const Plan& plan_;
    journal::Change& change_;
    const store::Home& home_;
    net::Progress& progress_;
    Python python_;
    std::mutex mutex_;
    std::optional<environment::PackageTool> tool_;
    environment::RuntimeFetcher fetcher_;
};

}  // namespace

bool Work::empty() const {
    return survey.machine.python && !installs_packages && downloads.empty() && !changes_hook &&
           !edits_project && !choices.registers_kernel;
}

fs::path Work::environment() const {
    return survey.machine.python ? survey.machine.python->prefix : survey.new_environment;
}

environment::PackageOrder Work::order(const store::Home& home) const {
    auto order = order_for(packages, resolved.plan, resolved.wanted.request, home.origins);
    if (choices.registers_kernel) order.requirements.emplace_back("ipykernel");
    return order;
}

std::uint64_t Work::framework_download_size() const {
    std::uint64_t total = 0;
    for (const auto& choice : resolved.plan.choices)
        total += choice.keeps_installed ? 0 : choice.build.download_size;
    return total;
}

std::uint64_t Work::runtime_download_size() const {
    std::uint64_t total = 0;
    for (const auto& download : downloads) total += download.estimated_size;
    return total;
}

std::uint64_t Work::copy_size(const store::Home& home) const {
    if (!changes_hook || os::on_same_drive(environment(), home.root)) return 0;
    // An archive unpacks to a little under twice its size.
    auto total = runtime_download_size() * 3 / 2;
    for (const auto& need : runtime) {
        for (const auto& file : need.found.value_or(plan::PartFiles()).files)
            total += is_inside(file, environment()) ? 0 : os::info_of_target(file).size;
    }
    return total;
}

Work prepare(const survey::Survey& survey, const ResolvedPlan& resolved,
             const InstallChoices& choices, const store::Home& home) {
    const auto& python = survey.machine.python;
    const auto& plan = resolved.plan;
    Work work{survey, resolved, choices,
              plan::package_change(plan, resolved.wanted.request, python)};
    const bool lacks_kernel_package =
        choices.registers_kernel && (!python || python->find("ipykernel") == nullptr);
    const auto is_there = [&](const std::string& line) {
        return python &&
               python->find(Requirement::parse(line).value_or(Requirement()).name) != nullptr;
    };
    work.choices.registers_kernel =
        lacks_kernel_package ||
        (choices.registers_kernel && !environment::has_kernel(work.environment()));
    work.installs_packages = !work.packages.empty() || lacks_kernel_package ||
                             !std::ranges::all_of(plan.on_cpu, is_there) ||
                             (resolved.wanted.has_other_packages() && !resolved.are_lines_met);

    work.runtime = environment::runtime_at_hand(plan.choices, python, home, choices.given);
    work.downloads = plan::next_downloads(work.runtime, choices.sources, {});
    work.changes_hook = !python || !work.packages.wheels.empty()
                            ? !plan.choices.empty()
                            : plan::lacks_required(work.runtime) ||
                                  !hook_for(plan.choices, work.runtime, *python, false).empty();
    work.edits_project = !uv_project_edit(resolved, home.origins).empty();
    if (!work.installs_packages && !work.changes_hook && !choices.retries_optional_parts) {
        work.downloads.clear();
        work.choices.sources.clear();
    }
    if (!work.empty()) check_before_changing(work, home);
    return work;
}

Installed install(const Work& work, const std::string& summary, const store::Home& home,
                  net::Progress& progress) {
    Installed installed;
    journal::Change change(home, summary, work.environment());
    change.make([&] {
        installed.python = Installation(work, change, home, progress).run();
        installed.changed = change.has_steps();
    });
    return installed;
}

}  // namespace cudaup::workflow
