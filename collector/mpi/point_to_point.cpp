// Sends, receives, and the probes that take a message out of matching.
#include "collector/mpi/handlers.h"

namespace wg::collector::mpi {
namespace {

/// To or from `MPI_PROC_NULL`.
constexpr spool::MpiMessage kNoMessage{.bytes = 0};

/// Null if there is nothing to say of the call.
CommunicatorPtr forwardOn(Call& call, Comm comm) {
    CommunicatorPtr on = call.forward() ? call.communicators().find(comm) : nullptr;
    if (on) {
        on->label(call.record());
    }
    return on;
}

/// The same for the receive of a matched message, which names no communicator.
CommunicatorPtr forwardMatched(Call& call, const Stored<Message>* message) {
    CommunicatorPtr on = message != nullptr ? call.pending().take(call.library().load(message)) : nullptr;
    if (!call.forward() || !on) {
        return nullptr;
    }
    on->label(call.record());
    return on;
}

void rememberMatch(Call& call, int source, Comm comm, const Stored<Message>* message) {
    if (source != call.library().abi().procNull) {
        call.pending().add(call.library().load(message), call.communicators().find(comm));
    }
}

spool::MpiMessage sentMessage(const Library& library, const Communicator& on, int count, Datatype type, int destination,
                              int tag) {
    if (destination == library.abi().procNull) {
        return kNoMessage;
    }
    return {.bytes = library.bytesOf(count, type), .rank = on.worldRankOf(destination), .tag = tag};
}

spool::MpiMessage receivedMessage(const Library& library, const Communicator& on, int source, const Status* status) {
    return source == library.abi().procNull ? kNoMessage : messageIn(library, on, status);
}

} // namespace

void onSend(Call& call, Unread, int count, Datatype type, int destination, int tag, Comm comm) {
    if (const CommunicatorPtr on = forwardOn(call, comm)) {
        call.record().message = sentMessage(call.library(), *on, count, type, destination, tag);
    }
}

void onRecv(Call& call, Unread, Unread, Unread, int source, Unread, Comm comm) {
    const Status* const status = call.demandStatuses();
    if (const CommunicatorPtr on = forwardOn(call, comm)) {
        call.record().message = receivedMessage(call.library(), *on, source, status);
    }
}

void onIrecv(Call& call, Unread, Unread, Unread, int source, int tag, Comm comm) {
    const CommunicatorPtr on = forwardOn(call, comm);
    if (on && source == call.library().abi().procNull) {
        call.record().message = kNoMessage;
    } else if (on) {
        call.record().message = {.rank = on->worldRankOf(source), .tag = tag};
        call.request().receivesOn = on;
    }
}

void onSendrecv(Call& call, Unread, int count, Datatype type, int destination, int tag, Unread, Unread, Unread,
                int source, Unread, Comm comm) {
    const Status* const status = call.demandStatuses();
    if (const CommunicatorPtr on = forwardOn(call, comm)) {
        call.record().message = sentMessage(call.library(), *on, count, type, destination, tag);
        call.record().received = receivedMessage(call.library(), *on, source, status);
    }
}

void onSendrecvReplace(Call& call, Unread, int count, Datatype type, int destination, int tag, int source, Unread,
                       Comm comm) {
    onSendrecv(call, {}, count, type, destination, tag, {}, {}, {}, source, {}, comm);
}

void onMprobe(Call& call, int source, Unread, Comm comm, const Stored<Message>* message) {
    if (call.forward()) {
        rememberMatch(call, source, comm, message);
    }
}

void onImprobe(Call& call, int source, Unread, Comm comm, const int* isMatched, const Stored<Message>* message) {
    if (call.forward() && *isMatched != 0) {
        rememberMatch(call, source, comm, message);
    }
}

void onMrecv(Call& call, Unread, Unread, Unread, const Stored<Message>* message) {
    const Status* const status = call.demandStatuses();
    if (const CommunicatorPtr on = forwardMatched(call, message)) {
        call.record().message = messageIn(call.library(), *on, status);
    }
}

void onImrecv(Call& call, Unread, Unread, Unread, const Stored<Message>* message) {
    call.request().receivesOn = forwardMatched(call, message);
}

} // namespace wg::collector::mpi
