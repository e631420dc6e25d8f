#include "cli/html_report.h"

#include <algorithm>
#include <array>
#include <functional>

#include "base/lists.h"
#include "base/messages.h"
#include "catalog/library_names.h"
#include "diagnose/diagnosis.h"
#include "survey/redact.h"

namespace cudaup::cli {
namespace {

constexpr std::string_view page_style = R"(
:root { color-scheme: light dark; --text: #1d2329; --faint: #5b6670; --paper: #fff; --rule: #c9d0d6;
  --ok: #17753a; --error: #c01f28; --warning: #8a5d00; --error-paper: #fdf0f0; }
@media (prefers-color-scheme: dark) { :root { --text: #e4e8eb; --faint: #9ba6b0; --paper: #15191d; --rule: #46505a;
  --ok: #5cc97f; --error: #ff8585; --warning: #e3b341; --error-paper: #331b1d; } }
body { max-width: 76rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.45 system-ui, sans-serif;
  color: var(--text); background: var(--paper); overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: 0; }
h2 { font-size: 1.1rem; margin: 2rem 0 .8rem; padding-top: 1rem; border-top: 1px solid var(--rule); }
p { margin: .2rem 0; }
pre { margin: .4rem 0; white-space: pre-wrap; font-size: .85rem; }
pre, small, .info { color: var(--faint); }
small { display: block; }
.ok { --state: var(--ok); } .error { --state: var(--error); } .warning { --state: var(--warning); }
.info { --state: var(--rule); }
.chain, .branch { display: flex; align-items: flex-start; gap: 1.8rem; }
.fork { display: flex; flex-direction: column; gap: .7rem; }
.link { position: relative; box-sizing: border-box; width: 12.6rem; padding: .45rem .7rem;
  border: 2px solid var(--state); border-radius: .4rem; }
.link b, .finding b { color: var(--state); }
.link.error { background: var(--error-paper); }
.link::before { content: ""; position: absolute; top: 1.3rem; right: calc(100% + 2px); width: 1.8rem;
  border-top: 2px solid var(--state); }
.link.error::before { border-top-style: dashed; }
.chain > .link:first-child::before { content: none; }
.fork > * { position: relative; }
.fork > :not(:last-child)::after { content: ""; position: absolute; top: 1.4rem; left: -1.8rem;
  height: calc(100% + .8rem); border-left: 2px solid var(--rule); }
.fork > .link:not(:last-child)::after { top: 1.3rem; left: calc(-1.8rem - 2px); height: calc(100% + 1.1rem); }
.finding { margin: 1rem 0; padding: .1rem .9rem; border-left: 4px solid var(--state); break-inside: avoid; }
.finding.info b { color: inherit; }
@media (max-width: 72rem) {
  .chain, .branch { flex-direction: column; align-items: stretch; gap: .7rem; }
  .fork { margin-left: 1.8rem; }
  .link { width: auto; }
  .chain > .link::before, .branch > .link + .link::before { top: calc(-.7rem - 2px); right: auto; left: 1.5rem;
    width: 0; height: .7rem; border-top: 0; border-left: 2px solid var(--state); }
  .fork > :not(:last-child)::after { top: -.7rem; height: calc(100% + 2.9rem); }
  .fork > :last-child::after { content: ""; position: absolute; top: -.7rem; left: -1.8rem; height: 2.1rem;
    border-left: 2px solid var(--rule); }
  .fork > .link:not(:last-child)::after { top: -.8rem; height: calc(100% + 2.9rem); }
  .fork > .link:last-child::after { left: calc(-1.8rem - 2px); }
}
)";

// Every text on the page goes through here.
std::string html_text(std::string_view text) {
    auto html = printable(survey::redacted(text));
    for (const auto& [plain, entity] :
         {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
        html = replaced(html, plain, entity);
    return html;
}

std::string html_element(std::string_view tag, std::string_view classes, std::string_view html) {
    const auto attribute = classes.empty() ? "" : std::format(" class=\"{}\"", classes);
    return std::format("<{0}{1}>{2}</{0}>\n", tag, attribute, html);
}

std::string_view html_mark(Severity severity) {
    constexpr std::array marks{"✗", "!", "·"};
    return marks.at(static_cast<std::size_t>(severity));
}

enum class ChainLink : std::uint8_t { card, driver, libraries, framework };

ChainLink link_at_fault(Code code) {
    switch (code) {
        case Code::gpu_missing:
        case Code::gpu_hidden:
        case Code::gpu_unavailable:
        case Code::gpu_memory_exhausted: return ChainLink::card;
        case Code::driver_missing:
        case Code::driver_failing:
        case Code::driver_too_old:
        case Code::driver_too_new:
        case Code::driver_library_mismatch: return ChainLink::driver;
        case Code::library_missing:
        case Code::library_conflict:
        case Code::library_renamed:
        case Code::library_corrupt:
        case Code::library_failing:
        case Code::symbol_missing:
        case Code::cudnn_version_mismatch:
        case Code::zlib_missing:
        case Code::msvc_runtime_missing:
        case Code::xla_tools_missing:
        case Code::openmp_duplicate:
        case Code::stale_environment: return ChainLink::libraries;
        default: return ChainLink::framework;
    }
}

std::vector<Finding> findings_on(ChainLink link, std::vector<Finding> findings) {
    std::erase_if(findings, [&](const Finding& each) { return link_at_fault(each.code) != link; });
    return findings;
}

// With no facts, it is drawn as absent and not as working.
std::string link_html(const std::string& title, const Strings& facts, std::vector<Finding> faults) {
    std::erase_if(faults, [](const Finding& each) { return each.severity == Severity::info; });
    const auto worst =
        faults.empty() ? Severity::info : std::ranges::min(faults, {}, &Finding::severity).severity;
    const bool works = faults.empty() && !facts.empty();
    auto html = html_element(
        "b", "", std::format("{} {}", works ? "✓" : html_mark(worst), html_text(title)));
    for (const auto& fact : facts) html += html_element("p", "", html_text(fact));
    Strings codes;
    for (const auto& fault : faults) {
        if (!std::ranges::contains(codes, name_of(fault.code)))
            codes.emplace_back(name_of(fault.code));
    }
    if (!codes.empty()) html += html_element("small", "", join(codes, ", "));
    return html_element("div", std::format("link {}", works ? "ok" : name_of(worst)), html);
}

// The versions of CUDA and cuDNN that would load, then the files that would not.
Strings library_facts(const InstalledFramework& installed, const Build& build) {
    constexpr std::size_t most_facts = 5;
    Strings facts;
    const auto add = [&](const std::string& fact) { add_once(facts, fact); };
    for (const auto& load : installed.loads) {
        if (!load.file || !load.file->version.known()) continue;
        const auto version = load.file.value().version.str();
        if (stem_in_name(load.name) == "cudart") add("CUDA " + version);
        if (is_main_cudnn(load.name)) add("cuDNN " + version);
    }
    for (const auto& load : installed.loads) {
        const auto kind = kind_of_library(load.name);
        if (!load.file && load.stage != Load::Stage::preload &&
            (kind == LibraryKind::cuda || kind == LibraryKind::cudnn))
            add(tr("No {0}", load.name));
    }
    if (facts.empty() && build.cuda.known()) add("CUDA " + build.cuda.str());
    if (facts.size() > most_facts) {
        facts.resize(most_facts);
        facts.emplace_back("…");
    }
    return facts;
}

// Empty if there is none.
std::string addons_html(const Python& python, const diagnose::Diagnosis& diagnosis,
                        const std::function<bool(const Addon&)>& is_wanted) {
    std::string html;
    for (const auto& addon : python.addons) {
        if (!is_wanted(addon)) continue;
        const auto found = diagnosis.addons.find(addon.package.name);
        html += link_html(addon.package.name, {addon.package.version_text},
                          found == diagnosis.addons.end() ? std::vector<Finding>{} : found->second);
    }
    return html;
}

// A framework's findings include those of its add-ons, which have links of their own.
std::vector<Finding> without_addons(std::vector<Finding> findings,
                                    const diagnose::Diagnosis& diagnosis) {
    for (const auto& [name, faults] : diagnosis.addons) {
        for (const auto& fault : faults)
            std::erase_if(findings,
                          [&](const Finding& each) { return each.summary == fault.summary; });
    }
    return findings;
}

std::string branches_html(const Python& python, const diagnose::Diagnosis& diagnosis) {
    std::string html;
    for (const auto& verdict : diagnosis.frameworks) {
        const auto& build = verdict.build;
        const auto& name = build.framework->name;
        const auto own = without_addons(verdict.findings, diagnosis);
        auto branch = link_html(tr("Libraries"), library_facts(python.frameworks.at(name), build),
                                findings_on(ChainLink::libraries, own));
        branch += link_html(build.framework->title, {build.title()},
                            findings_on(ChainLink::framework, own));
        const auto addons =
            addons_html(python, diagnosis, [&](const Addon& addon) { return addon.host == name; });
        if (!addons.empty()) branch += html_element("div", "fork", addons);
        html += html_element("div", "branch", branch);
    }
    return html + addons_html(python, diagnosis, [&](const Addon& addon) {
               return !python.frameworks.contains(addon.host);
           });
}

std::string chain_html(const Machine& machine, const diagnose::Diagnosis& diagnosis) {
    Strings cards;
    for (const auto& card : machine.gpus.cards)
        cards.push_back(tr("{0} (capability {1})", card.name, card.capability.str()));
    Strings driver;
    if (machine.gpus.driver.known()) {
        const auto version = machine.gpus.driver.str();
        driver.push_back(machine.gpus.driver_basis == Gpus::DriverBasis::at_least
                             ? tr("driver {0} or newer", version)
                             : version);
    }
    auto html = link_html(tr("Card"), cards, findings_on(ChainLink::card, diagnosis.findings));
    html += link_html(tr("Driver"), driver, findings_on(ChainLink::driver, diagnosis.findings));
    const auto branches = machine.python ? branches_html(machine.python.value(), diagnosis) : "";
    html += branches.empty() ? link_html(tr("Framework"), {}, {})
                             : html_element("div", "fork", branches);
    return html_element("div", "chain", html);
}

std::string finding_html(const Finding& finding) {
    auto html = html_element("p", "",
                             html_element("b", "",
                                          std::format("{} {}", html_mark(finding.severity),
                                                      html_text(finding.summary))));
    html += html_element("small", "", name_of(finding.code));
    Strings evidence;
    for (const auto& fact : finding.evidence) evidence.push_back(html_text(fact));
    if (!evidence.empty()) html += html_element("pre", "", join(evidence, "\n"));
    if (!finding.fix.empty()) html += html_element("p", "", html_text(tr("fix: {0}", finding.fix)));
    return html_element("div", std::format("finding {}", name_of(finding.severity)), html);
}

std::string machine_html(const Machine& machine) {
    const auto diagnosis = diagnose::diagnose(machine);
    const auto title = machine.python ? std::format("Python {} · {}", machine.python->version.str(),
                                                    machine.python->executable.string())
                                      : tr("No Python was found");
    auto html = html_element("h2", "", html_text(title)) + chain_html(machine, diagnosis);
    for (const auto& finding : diagnosis.findings) html += finding_html(finding);
    if (diagnosis.is_faultless() && !diagnosis.frameworks.empty())
        html += html_element(
            "div", "finding ok",
            html_element("b", "", "✓ " + html_text(tr("No fault found in the parts shown above"))));
    return html_element("section", "", html);
}

}  // namespace

std::string as_html(const std::vector<Machine>& machines) {
    const auto title = html_text(tr("GPU set-up report"));
    auto body = html_element("h1", "", title);
    if (!machines.empty()) {
        const auto* linux_name = machines[0].wsl ? "WSL2" : "Linux";
        body += html_element("small", "",
                             std::format("{} · cudaup " CUDAUP_VERSION,
                                         machines[0].os == Os::windows ? "Windows" : linux_name));
    }
    for (const auto& machine : machines) body += machine_html(machine);
    return std::format(R"(<!DOCTYPE html>
<html lang="{}">
<head>
<meta charset="utf-8">
<meta name="generator" content="cudaup">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                       is_ascii(title) ? "en" : "zh-CN", title, page_style, body);
}

}  // namespace cudaup::cli
