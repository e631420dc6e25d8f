#include "catalog/unstated_limits.h"

#include "base/lists.h"
#include "base/table.h"

namespace cudaup {

std::vector<BrokenLimit> catalog::broken_limits(const Requirements& versions,
                                                const std::string& written) {
    std::vector<BrokenLimit> broken;
    const auto check = [&](const std::string& package, const std::string& limit, const Row& row) {
        const auto needs = Requirement::parse(limit).value();
        const auto found = std::ranges::find(versions, needs.name, &Requirement::name);
        if (found != versions.end() && !needs.allows(found->pinned().value()))
            broken.push_back({package, needs, found->str(), row.text("symptom")});
    };
    for_each_row("data/unstated_limits.tsv", [&](const Row& row) {
        const auto names = row.list("packages");
        const auto releases = Requirement::parse("any" + row.text("releases")).value();
        for (const auto& pin : versions) {
            if (!has(names, pin.name) || !releases.allows(pin.pinned().value())) continue;
            if (row["needs"] != "same") check(pin.str(), row.text("needs"), row);
            for (const auto& other : row["needs"] == "same" ? names : Strings{})
                check(pin.str(), other + "<=" + pin.pinned().value().without_local().str(), row);
        }
    });
    for_each_row("data/breaking_releases.tsv", [&](const Row& row) {
        if (!written.empty() && written < row["date"]) check("", row.text("needs"), row);
    });
    return broken;
}

}  // namespace cudaup
