#pragma once

#include <optional>
#include <string>

#include "model/machine.h"
#include "model/plan.h"
#include "model/request.h"
#include "project/project.h"

namespace cudaup::workflow {

// What the command line and the project's files ask for together.
struct Wanted {
    Request request;
    std::optional<project::Project> project = {};
    Strings typed = {};      // the names of the packages that were given as SPECs
    Strings runs_code = {};  // lines whose dependencies are known only once the user has agreed
    Strings compiled = {};   // the project's own folders with CUDA code, which are built last
    Strings itself = {};  // packages whose requirements are among the lines, as the project's are
    std::vector<Finding> findings = {};
    Strings reasons = {};  // for what the plan holds beyond the request
    bool is_date_given = false;
    bool is_date_settled = false;  // it was found, or the index gives none

    [[nodiscard]] bool has_other_packages() const {
        return !request.lines.empty() || !runs_code.empty() || !compiled.empty() || !itself.empty();
    }
};

struct Asking {
    Strings specs;
    std::optional<project::Project> project;
    bool frameworks_only = false;
    Strings lines = {};  // a bundle's other packages, which are taken as they are
    std::string as_of;   // a date, "now" or nothing
};

// A SPEC takes the place of the project's line for that package. Throws UsageError.
Wanted wanted_on(const Machine& machine, const Asking& asking);

// The command that installs the project with these SPECs.
std::string command_with(const Strings& specs, const std::optional<project::Project>& project);

}  // namespace cudaup::workflow
