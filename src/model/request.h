#pragma once

#include "catalog/builds.h"

namespace cudaup {

// A requirement that names a framework or an extension.
struct Spec {
    const Framework* framework = nullptr;
    Requirement requirement;   // with no local version, no extras and no marker
    std::string variant = {};  // the "cu118" of "==2.1.0+cu118"
    // Whether it may be installed for the CPU when another framework has the GPU and it cannot.
    bool may_stay_on_cpu = false;
    std::string line = {};  // as a project's file has it

    // Nothing for any other package.
    static std::optional<Spec> of(Requirement requirement);
    [[nodiscard]] bool allows(const Build& build) const;
    [[nodiscard]] std::string str() const;
};

// A SPEC of the command line: as for pip, except that "==2.6" means that series, and that quotes
// and conda's "=" are forgiven. Throws UsageError.
Requirement parse_typed_requirement(std::string_view text);
// Joins the words of one that was typed with spaces and no quotes.
Strings whole_requirements(const Strings& words);

// Everything that is wanted of an environment.
struct Request {
    std::vector<Spec> specs;
    Strings lines = {};    // every other package, as lines of a requirements file
    Strings options = {};  // its lines about indexes
    Strings constraints = {};
    Strings overrides = {};
    Requirements preferred = {};  // pins that are kept where nothing speaks against them
    Strings reinstalled = {};     // installed packages that must not stay as they are

    std::vector<Version> pythons = {};  // the series that will do; empty if any will
    std::string python_source = {};     // the file that says so
    std::string as_of = {};             // a date, up to which unpinned releases are taken
    std::map<std::string, std::string> own_dates = {};  // of packages that take a later one

    // Sorts the requirement into `specs` or `lines`. A second one for a framework adds its limits.
    void add(const Requirement& requirement, const std::string& line = {});
    [[nodiscard]] const Spec* spec_for(const Framework& framework) const;
};

Request request_for(const Strings& typed);

}  // namespace cudaup
