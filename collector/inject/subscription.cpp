#include "collector/inject/subscription.h"

namespace wg::collector {

CUpti_SubscriberHandle subscribe(const CuptiApi& cupti, const std::string& libraryPath, CUpti_CallbackFunc callback,
                                 SpoolWriter& writer) {
    using spool::Status;
    using spool::StatusCode;
    if (!cupti.isComplete()) {
        writer.write(Status{StatusCode::CuptiNotFound}, libraryPath + " is not CUPTI 12 or 13");
        return nullptr;
    }
    writer.write(Status{StatusCode::CuptiLoaded, 0, cupti.version()}, libraryPath);

    CUpti_SubscriberHandle subscriber = nullptr;
    std::array<char, 256> rival{};
#if CUPTI_API_VERSION >= 130000
    CUpti_SubscriberParams parameters{};
    parameters.structSize = CUPTI_CALLBACK_STRUCT_SIZE(CUpti_SubscriberParams, oldSubscriberSize);
    parameters.subscriberName = "Warpglass";
    parameters.oldSubscriberName = rival.data();
    parameters.oldSubscriberSize = rival.size() - 1;
    const CUptiResult result = cupti.cuptiSubscribe_v2 != nullptr
                                   ? cupti.cuptiSubscribe_v2(&subscriber, callback, nullptr, &parameters)
                                   : cupti.cuptiSubscribe(&subscriber, callback, nullptr);
#else
    const CUptiResult result = cupti.cuptiSubscribe(&subscriber, callback, nullptr);
#endif
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
        // Touch nothing else, so that the other tool keeps its buffers.
        writer.write(Status{StatusCode::OtherProfiler, 0, result}, rival.data());
    } else if (result != CUPTI_SUCCESS) {
        writer.write(Status{StatusCode::CuptiFailed, 0, result}, cupti.describe("cuptiSubscribe", result));
    }
    return result == CUPTI_SUCCESS ? subscriber : nullptr;
}

} // namespace wg::collector
