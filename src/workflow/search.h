#pragma once

#include "workflow/project_time.h"
#include "workflow/resolution.h"

namespace cudaup::workflow {

// Tries Pythons, dates and GPU builds until uv can resolve the other packages beside them.
class Search {
public:
    Search(const Machine& machine, environment::PackageTool tool)
        : machine_(machine), tool_(std::move(tool)) {}

    // Those for which the GPU builds can be had, the plan's own choice first and then the nearest.
    [[nodiscard]] std::vector<Version> pythons_for(const Request& request) const;

    // Over the Pythons, and for each from the request's date to the present.
    std::optional<ResolvedPlan> run(const Wanted& wanted, const std::vector<Version>& pythons);
    // On that Python and at the request's date.
    std::optional<ResolvedPlan> attempt(Wanted wanted, const Version& python);

    // The first release from that one on which has a wheel for the plan. Nothing if that wheel is
    // pure Python, since the source then needs no compiler either.
    std::optional<Requirement> first_compiled_wheel(const Requirement& pin, const Request& request,
                                                    const Plan& plan);

    [[nodiscard]] const environment::PackageTool& tool() const { return tool_; }

    Strings first_complaint;
    ProjectTime time;

private:
    struct FailedBuild {
        Requirement pin;
        Strings complaint;
    };

    std::optional<ResolvedPlan> run_over_dates(Wanted wanted, const Version& python);
    std::optional<ResolvedPlan> with_own_dates(Wanted wanted, const Version& python);
    [[nodiscard]] Plan plan_on(const Request& request, const Version& python) const;
    const environment::PackageTool& tool_for(const Version& python);
    environment::Resolution resolve(environment::PackageOrder order, const Plan& plan);
    environment::Resolution resolve_with_builds(const Plan& plan, Request& request);
    bool limit_open_specs(const Plan& plan, Request& request);
    bool avoid_failed_builds(const Plan& plan, Request& request);
    void note_failed_build(const Strings& complaint);
    [[nodiscard]] Strings cause() const;

    const Machine& machine_;
    environment::PackageTool tool_;
    std::map<Version, environment::PackageTool> other_tools_;
    std::map<std::pair<Version, const environment::PackageOrder*>, Requirements> own_versions_;
    std::map<std::pair<Version, std::string>, std::optional<Requirement>> first_wheels_;
    std::vector<FailedBuild> failed_builds_;
    Strings complaint_;
    std::string date_tried_;  // later than the request's if the builds are
};

// The release whose own build failed to tell uv what it requires, if that is the complaint.
std::optional<Requirement> failed_build_in(const Strings& complaint);

// Adds a SPEC for each GPU package among these, and gives whether there was a new one.
bool add_gpu_packages(const std::vector<Package>& packages, const Plan& plan, Request& request);

}  // namespace cudaup::workflow
