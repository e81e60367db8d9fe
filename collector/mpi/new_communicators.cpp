// The calls that make a communicator from a parent, which is their first argument.
#include "collector/mpi/handlers.h"

#include <bit>

namespace wg::collector::mpi {

void onNewCommunicator(Call& call, Comm parent) {
    onCommCreateGroup(call, parent, {}, -1);
}

void onCommCreateGroup(Call& call, Comm parent, Unread, int tag) {
    if (!call.forward()) {
        return;
    }
    const Comm child = call.library().load(std::bit_cast<const Stored<Comm>*>(call.lastArgument()));
    if (child == call.library().abi().nullComm) {
        return;
    }
    if (const CommunicatorPtr described = call.communicators().describeChild(parent, child, tag)) {
        call.communicators().attach(child, described);
    }
}

void onCommIdup(Call& call, Comm parent, const Stored<Comm>* child) {
    if (call.forward()) {
        call.request().duplicate = call.communicators().describeChild(parent, parent);
        call.request().duplicateHandle = call.library().load(child);
    }
}

} // namespace wg::collector::mpi
