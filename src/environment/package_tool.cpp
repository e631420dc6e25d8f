#include "environment/package_tool.h"

#include "base/address.h"
#include "base/embedded.h"
#include "base/lists.h"
#include "base/messages.h"
#include "base/secrets.h"
#include "environment/tool.h"
#include "os/paths.h"
#include "sources/mirrors.h"
#include "store/bundle.h"
#include "survey/python.h"

namespace cudaup::environment {

namespace {

void set_default(os::Command& command, const std::string& name, const std::string& value) {
    if (!value.empty() && os::variable(name).empty()) command.variables[name] = value;
}

// It may have been installed since the Python was examined.
bool has_pip(const Python& python) {
    return python.find("pip") != nullptr || os::is_folder(python.site_packages / "pip");
}

bool has_token(const std::string& line) {
    return std::ranges::any_of(split(line, " "), [](const std::string& word) {
        return word.starts_with("http") && may_hold_token(word.substr(0, word.find('#')));
    });
}

// The last that has what an old source package failed for want of; empty for any other failure.
std::string setuptools_missed_in(std::string_view output) {
    if (contains(output, "use_2to3 is invalid")) return "setuptools<58";
    if (contains(output, "No module named 'distutils.msvccompiler'")) return "setuptools<74";
    return contains(output, "No module named 'pkg_resources'") ? setuptools_with_pkg_resources : "";
}

void add_windows_settings(const Python& python, os::Command& command) {
    // Anaconda's older Pythons find OpenSSL only through the PATH that activation sets.
    if (const auto libraries = python.launch.program.parent_path() / "Library" / "bin";
        os::is_folder(libraries))
        command.variables["PATH"] = libraries.string() + ";" + os::variable("PATH");
    // Older Pythons take the system's proxy for one that speaks TLS, which local proxies do not.
    if (const auto proxy = os::proxy_for("https://any.invalid/"); proxy.starts_with("127.0.0.1:"))
        command.variables.emplace("HTTPS_PROXY", "http://" + proxy);
}

}  // namespace

std::string file_address(const fs::path& path) {
    // Not generic_string(), which drops one of the two slashes ahead of a share's server.
    const auto full = os::full_path(path).string();
    const auto text = percent_encoded(os::host() == Os::windows ? replaced(full, "\\", "/") : full,
                                      "% #?;[]\"'$\t\r\n");
    if (text.starts_with("//")) return "file:" + text;
    return (text.starts_with('/') ? "file://" : "file:///") + text;
}

std::vector<fs::path> bundled_wheels(const Python& python) {
    auto wheels = os::list_folder(python.standard_library / "ensurepip" / "_bundled");
    std::erase_if(wheels, [](const fs::path& file) { return file.extension() != ".whl"; });
    return wheels;
}

PackageTool::PackageTool(Python python, store::Home home, net::Progress& progress)
    : python_(std::move(python)),
      home_(std::move(home)),
      progress_(progress),
      settings_(sources::combined_settings(python_.prefix)),
      uv_settings_(sources::uv_settings()),
      scratch_(std::make_shared<store::Scratch>(home_)) {
    if (python_.version >= Version(3, 6)) uv_ = find_or_fetch_uv(settings_, home_, progress_);
    if (uv_ || python_.find("pip") != nullptr || !bundled_wheels(python_).empty()) return;
    throw Failure({Code::pip_missing,
                   tr("{0} has no pip, and uv could not be had", python_.executable.string()),
                   {},
                   tr("Install uv 0.13 or later")});
}

Strings PackageTool::source_lines(const Call& call) const {
    const auto& bundle = home_.origins.bundle;
    if (call.is_offline) return {"--no-index"};
    if (!bundle.empty())
        return {"--no-index", "--find-links " + file_address(store::Bundle{bundle}.wheels())};
    // uv reads its own settings itself, unless it is told not to.
    const auto known = uv_ && !call.uses_pip && !uv_settings_.has_torch_backend
                           ? uv_settings_
                           : sources::UvSettings();
    Strings lines;
    if (settings_.no_index) lines.emplace_back("--no-index");
    for (const auto& index : settings_.extra_indexes) {
        if (!has(known.extra_indexes, index)) lines.push_back("--extra-index-url " + index);
    }
    for (const auto& links : settings_.find_links) {
        const bool is_address = contains(links, "://");
        if (!has(known.find_links, links) && (is_address || os::is_present(links)))
            lines.push_back("--find-links " + (is_address ? links : file_address(links)));
    }
    return lines;
}

// An index goes by variable, since its address may hold a password and anyone can read arguments.
os::Command PackageTool::uv_command(const Call& call, const std::string& index) const {
    os::Command command{
        uv_.value().program,
        Strings{"pip"} + call.arguments +
            Strings{"--python", python_.executable.string(), "--color", "never"},
        {{"UV_TORCH_BACKEND", ""}, {"UV_NO_VERIFY_HASHES", ""}, {"UV_PYTHON_DOWNLOADS", "never"}}};
    if (uv_settings_.has_torch_backend) command.arguments.emplace_back("--no-config");
    if (!index.empty() && (index != uv_settings_.index || uv_settings_.has_torch_backend))
        command.variables.insert({{"UV_DEFAULT_INDEX", index}, {"UV_INDEX_URL", ""}});
    // pip takes the best version from any of its indexes.
    const auto is_extra = [](const std::string& line) {
        return line.starts_with("--extra-index-url");
    };
    if (std::ranges::any_of(source_lines(call) + call.requirements, is_extra))
        set_default(command, "UV_INDEX_STRATEGY", "unsafe-best-match");
    set_default(command, "UV_INSECURE_HOST", join(settings_.trusted_hosts, " "));
    set_default(command, "UV_SYSTEM_CERTS", "1");
    set_default(command, "SSL_CLIENT_CERT", settings_.client_certificate);
    if (!settings_.certificates.empty())
        command.variables["SSL_CERT_FILE"] = settings_.certificates;
    if (!settings_.proxy.empty())
        command.variables.insert(
            {{"HTTPS_PROXY", settings_.proxy}, {"HTTP_PROXY", settings_.proxy}});

    // uv writes each file's address into its cache.
    const bool is_secret =
        index_may_hold_token() || std::ranges::any_of(call.requirements, has_token);
    if (is_secret || (uv_.value().is_own && os::variable("UV_CACHE_DIR").empty())) {
        const auto cache =
            is_secret ? scratch_->folder / "cache" : home_.claim_download("uv-cache");
        os::make_private_folder(cache);
        command.variables["UV_CACHE_DIR"] = cache.string();
    }
    return command;
}

os::Command PackageTool::pip_command(const Call& call, const std::string& index) const {
    auto command = survey::python_command(python_.executable,
                                          embedded_file("src/python/run_pip.py"), call.arguments);
    Strings wheels;
    for (const auto& wheel : has_pip(python_) ? os::Paths{} : bundled_wheels(python_))
        wheels.push_back(wheel.string());
    command.variables.insert({{"CUDAUP_PIP_WHEELS", join(wheels, "\n")},
                              {"PIP_USER", "0"},
                              {"PIP_DISABLE_PIP_VERSION_CHECK", "1"},
                              {"PIP_PROGRESS_BAR", "off"},
                              {"PIP_REQUIRE_VIRTUALENV", "0"},
                              {"PIP_NO_INPUT", "1"}});
    if (!index.empty()) command.variables["PIP_INDEX_URL"] = index;
    set_default(command, "PIP_PROXY", settings_.proxy);
    return command;
}

os::Outcome PackageTool::try_run(const Call& call) const {
    const bool uses_uv = uv_ && !call.uses_pip;
    // pip unpacks gigabytes in the temporary folder, which is often a small one.
    const store::Scratch temporary(home_);
    const auto file = temporary.folder / "requirements.txt";
    // Without the mark, pip reads it in the system's code page.
    os::write_file(file,
                   "\xEF\xBB\xBF" + join(source_lines(call) + call.requirements, "\n") + "\n");

    const auto indexes = call.is_offline ? Strings{""} : sources::package_indexes(home_.origins);
    for (auto index = indexes.begin();; ++index) {
        const auto& address = index->empty() ? settings_.index : *index;
        auto command = uses_uv ? uv_command(call, address) : pip_command(call, address);
        if (call.arguments[0] != "compile") command.arguments.emplace_back("-r");
        command.arguments.push_back(file.string());
        command.variables["TMPDIR"] = temporary.folder.string();
        command.yields_cores = call.yields_cores;
        add_windows_settings(python_, command);
        for (const auto& [name, value] : call.variables) command.variables[name] = value;
        command.watch = [this](const std::string& line) { progress_.log(line); };
        auto outcome = os::run(command);
        if (outcome.ok()) return outcome;
        if (const auto limit = setuptools_missed_in(outcome.err);
            uses_uv && !limit.empty() && !has(call.arguments, "--build-constraints"))
            return retry_with_setuptools(call, limit);
        auto failure =
            tool_failure(tr("{0} failed for {1}", uses_uv ? "uv" : "pip", call.what), outcome);
        const bool is_resolving = call.arguments[0] == "compile";
        // A mirror may also lag behind, and so lack a version that another has just listed.
        const bool is_mirrors_fault =
            failure.code == Code::download_failed || failure.code == Code::checksum_mismatch ||
            contains(outcome.err, "not found in the package registry") ||
            (!is_resolving && (contains(outcome.err, "No solution") ||
                               contains(outcome.err, "No matching distribution")));
        if (!is_mirrors_fault || index + 1 == indexes.end()) {
            if (is_resolving && outcome.status == 1) return outcome;
            throw Failure(std::move(failure));
        }
        progress_.say(tr("{0} failed, so the next mirror is tried", *index));
    }
}

os::Outcome PackageTool::retry_with_setuptools(Call call, const std::string& limit) const {
    const store::Scratch scratch(home_);
    const auto file = scratch.folder / "build-constraints.txt";
    os::write_file(file, limit);
    append(call.arguments, {"--build-constraints", file.string()});
    return try_run(call);
}

void PackageTool::run(const Call& call) const {
    if (const auto outcome = try_run(call); !outcome.ok())
        throw Failure(tool_failure(tr("{0} failed for {1}", "uv", call.what), outcome));
}

os::Outcome PackageTool::run_uv(const Strings& arguments, const fs::path& folder) const {
    // No index is given, since uv would write it into the project's file.
    auto command = uv_command({}, "");
    command.variables.insert({{"UV_DEFAULT_INDEX", ""}, {"UV_INDEX", ""}});
    command.arguments = arguments + Strings{"--python", python_.executable.string()};
    command.folder = folder;
    command.watch = [this](const std::string& line) { progress_.log(line); };
    return os::run(command);
}

bool PackageTool::index_may_hold_token() const {
    const auto chosen = sources::package_indexes(home_.origins).at(0);
    return std::ranges::any_of(
        Strings{chosen.empty() ? settings_.index : chosen} + settings_.extra_indexes,
        may_hold_token);
}

}  // namespace cudaup::environment
