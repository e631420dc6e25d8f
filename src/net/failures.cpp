#include "net/failures.h"

#include "base/lists.h"
#include "base/messages.h"
#include "base/text.h"

namespace cudaup::net {

bool is_archive_fault(Code code) {
    return code == Code::archive_damaged || code == Code::archive_unsafe;
}

std::string fix_for(Code code) {
    if (code == Code::checksum_mismatch)
        return tr(
            "A download failed its checksum and was not used. Try again, or use another mirror");
    if (code == Code::checksum_unknown)
        return tr(
            "Give its hash with --sha256, give the file with --from, or use NVIDIA's own server");
    if (code == Code::disk_full)
        return tr("Free some space, or set CUDAUP_HOME or --env to another drive");
    if (code == Code::file_in_use)
        return tr("Close every Python and Jupyter kernel of this environment, and run this again");
    if (code == Code::download_failed || is_archive_fault(code))
        return tr("Check the network and proxy, or use a mirror that answers");
    return tr("Its own message, above, says why");
}

Finding all_failed(const std::string& summary, const std::vector<Finding>& tries) {
    Finding finding{Code::download_failed, summary};
    for (const auto& attempt : tries) {
        for (const auto& line :
             attempt.evidence.empty() ? Strings{attempt.summary} : attempt.evidence) {
            add_once(finding.evidence, line);
        }
        if (attempt.code == Code::checksum_mismatch || attempt.code == Code::checksum_unknown ||
            is_archive_fault(attempt.code) || attempt.code == Code::disk_full)
            finding.code = attempt.code;
    }
    finding.fix = fix_for(finding.code);
    return finding;
}

}  // namespace cudaup::net
