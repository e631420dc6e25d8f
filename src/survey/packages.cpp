#include "survey/packages.h"

#include "base/json.h"
#include "base/lists.h"
#include "os/paths.h"

namespace cudaup::survey {

namespace {

// conda's record of the package whose files include this one; null if there is none.
Json conda_record_listing(const fs::path& file) {
    // site-packages is at most three folders below the prefix.
    auto prefix = file.parent_path();
    for (int level = 0; level < 3 && !os::is_folder(prefix / "conda-meta"); ++level)
        prefix = prefix.parent_path();
    for (const auto& path : os::list_folder(prefix / "conda-meta")) {
        const auto text = os::read_file(path).value_or("");
        if (path.extension() != ".json" || !contains(text, "/" + file.filename().string()))
            continue;
        auto record = parse_json(text);
        if (record.is_object()) record["prefix"] = prefix.string();
        return record;
    }
    return {};
}

// "path,hash,size", where only the path can hold a comma or a quote, and is then quoted.
std::string path_in_record(const std::string& line) {
    auto path = line.substr(0, line.rfind(',', line.rfind(',') - 1));
    return path.size() > 1 && path[0] == '"'
               ? replaced(path.substr(1, path.size() - 2), "\"\"", "\"")
               : path;
}

Strings lines_of(const fs::path& file) { return split(os::read_file(file).value_or(""), "\n"); }

}  // namespace

std::vector<Package> packages_in(const fs::path& folder) {
    std::vector<Package> packages;
    for (const auto& path : os::list_folder(folder)) {
        if (path.extension() != ".dist-info" && path.extension() != ".egg-info") continue;
        const auto pieces = split(path.stem().string(), "-");
        // pip leaves "~ensorflow" behind when it cannot delete a folder.
        if (pieces.size() < 2 || pieces[0].starts_with('~')) continue;
        packages.push_back({normalized_name(pieces[0]), pieces[1], path});
    }
    return packages;
}

os::Paths files_of(const Package& package) {
    os::Paths files;
    for (const auto& line : lines_of(package.metadata / "RECORD"))
        files.push_back(os::full_path(package.metadata.parent_path(), path_in_record(line)));
    if (!files.empty()) return files;
    for (const auto& line : lines_of(package.metadata / "installed-files.txt"))
        files.push_back(os::full_path(package.metadata, line));
    if (!files.empty()) return files;
    const auto record = conda_record_listing(package.metadata);
    for (const auto& path : json_at(record, "/files")) {
        if (path.is_string())
            files.push_back(os::full_path(text_at(record, "/prefix"), path.get<std::string>()));
    }
    return files;
}

std::string metadata_of(const Package& package) {
    auto text = os::read_file(package.metadata / "METADATA");
    if (!text) text = os::read_file(package.metadata / "PKG-INFO");
    if (!text) text = os::read_file(package.metadata);
    return text ? text->substr(0, std::min(text->find("\n\n"), text->find("\n\r\n"))) + "\n" : "";
}

Requirements requirements_of(const Package& package) {
    constexpr std::string_view field = "Requires-Dist:";
    Requirements requirements;
    for (const auto& line : split(metadata_of(package), "\n")) {
        if (!line.starts_with(field)) continue;
        auto requirement = Requirement::parse(line.substr(field.size()));
        // pip took ">=1.9.*" until 2024.
        if (!requirement)
            requirement = Requirement::parse(replaced(line.substr(field.size()), ".*", ""));
        if (requirement) requirements.push_back(std::move(*requirement));
    }
    // An egg lists them apart, with those of extras under headings.
    for (const auto& line :
         requirements.empty() ? lines_of(package.metadata / "requires.txt") : Strings{}) {
        auto requirement = Requirement::parse(line);
        if (!requirement) break;
        requirements.push_back(std::move(*requirement));
    }
    return requirements;
}

bool is_from_conda(const Package& package, const fs::path& prefix) {
    // conda's record outlives a wheel that pip put over it.
    const auto installer = os::read_file(package.metadata / "INSTALLER");
    if (installer) return trim(*installer) == "conda";
    return os::is_folder(prefix / "conda-meta") &&
           !conda_record_listing(package.metadata).is_null();
}

}  // namespace cudaup::survey
