#include "core/analysis/collectives/digest.h"

namespace wg::collectives {

void Rank::moveBy(std::int64_t ns) {
    const auto move = [ns](TimeSpan& each) { each = {each.startNs + ns, each.endNs + ns}; };
    for (Call& call : calls) {
        call.arrivalNs += ns;
        move(call.span);
    }
    for (Trace& trace : traces) {
        trace.originNs += ns;
        move(trace.span);
        for (std::int64_t& edgeNs : trace.edgesNs) {
            edgeNs += ns;
        }
    }
}

} // namespace wg::collectives
