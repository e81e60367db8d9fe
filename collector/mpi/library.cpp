#include "collector/mpi/library.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <string>
#include <string_view>

namespace wg::collector::mpi {
namespace {

// A narrow handle is stored from, and into, the start of a word.
static_assert(std::endian::native == std::endian::little);

/// The global scope comes first, as an executable has its own copies of the library's objects that it names.
void* symbolIn(void* scope, const char* name) {
    void* const global = dlsym(RTLD_DEFAULT, name);
    return global != nullptr ? global : dlsym(scope, name);
}

/// A layer that translates between ABIs has a known MPI behind it, but in another file.
bool isBesideInit(void* scope, const char* name) {
    Dl_info init{};
    Dl_info other{};
    // MPICH can also be built with the MPI standard's own ABI, as libmpi_abi.
    return dladdr(symbolIn(scope, "PMPI_Init"), &init) != 0 && dladdr(symbolIn(scope, name), &other) != 0 &&
           init.dli_fbase == other.dli_fbase &&
           std::string_view(init.dli_fname).find("mpi_abi.") == std::string_view::npos;
}

std::optional<Abi> openMpiAbi(void* scope) {
    const auto addressOf = [scope](const char* name) { return reinterpret_cast<Word>(symbolIn(scope, name)); };
    const Abi abi{.handleBytes = sizeof(void*),
                  .statusBytes = 4 * sizeof(int) + sizeof(std::size_t),
                  .statusSourceOffset = 0,
                  .inPlace = 1,
                  .statusIgnore = 0,
                  .procNull = -2,
                  .truncationClass = 15,
                  .world = Comm{addressOf("ompi_mpi_comm_world")},
                  .self = Comm{addressOf("ompi_mpi_comm_self")},
                  .nullComm = Comm{addressOf("ompi_mpi_comm_null")},
                  .byte = Datatype{addressOf("ompi_mpi_byte")}};
    return abi.world != Comm{} && isBesideInit(scope, "OMPI_C_MPI_COMM_DUP_FN") ? std::optional(abi) : std::nullopt;
}

std::optional<Abi> mpichAbi(void* scope) {
    constexpr std::size_t kLongestVersionBytes = 8192;
    constexpr auto kFamily = std::to_array<std::string_view>({"MPICH", "MVAPICH", "Intel(R) MPI"});
    const auto getVersion = reinterpret_cast<int (*)(char*, int*)>(symbolIn(scope, "PMPI_Get_library_version"));
    std::string version(kLongestVersionBytes, '\0');
    int length = 0;
    if (getVersion == nullptr || !isBesideInit(scope, "MPIR_Dup_fn") || getVersion(version.data(), &length) != 0 ||
        std::ranges::none_of(kFamily, [&](std::string_view name) { return version.find(name) != std::string::npos; })) {
        return std::nullopt;
    }
    return Abi{.handleBytes = sizeof(int),
               .statusBytes = 5 * sizeof(int),
               .statusSourceOffset = 2 * sizeof(int),
               .inPlace = ~Word{0},
               .statusIgnore = 1,
               .procNull = -1,
               .truncationClass = 14,
               .world = Comm{0x4400'0000},
               .self = Comm{0x4400'0001},
               .nullComm = Comm{0x0400'0000},
               .byte = Datatype{0x4c00'010d}};
}

template <typename Subject, typename Passed>
int answerOf(int (*ask)(Subject, int*), Passed subject) {
    int answer = 0;
    ask(subject, &answer);
    return answer;
}

} // namespace

std::optional<Library> Library::find(void* scope) {
    std::optional<Abi> abi = openMpiAbi(scope);
    abi = abi ? abi : mpichAbi(scope);
    Library library;
    if (!abi || !library.findFunctions(scope)) {
        return std::nullopt;
    }
    library.m_abi = *abi;
    library.m_hasLargeCounts = symbolIn(scope, "PMPI_Send_c") != nullptr;
    return library;
}

bool Library::findFunctions(void* scope) {
    const auto has = [scope]<typename Pointer>(Pointer& function, const char* name) {
        function = reinterpret_cast<Pointer>(symbolIn(scope, name));
        return function != nullptr;
    };
    return has(m_initialized, "PMPI_Initialized") && has(m_finalized, "PMPI_Finalized") &&
           has(m_errorClass, "PMPI_Error_class") && has(m_typeSize, "PMPI_Type_size_x") &&
           has(m_getElements, "PMPI_Get_elements_x") && has(m_testCancelled, "PMPI_Test_cancelled") &&
           has(m_commRank, "PMPI_Comm_rank") && has(m_commSize, "PMPI_Comm_size") &&
           has(m_commTestInter, "PMPI_Comm_test_inter") && has(m_commGroup, "PMPI_Comm_group") &&
           has(m_commRemoteGroup, "PMPI_Comm_remote_group") && has(m_groupSize, "PMPI_Group_size") &&
           has(m_groupTranslateRanks, "PMPI_Group_translate_ranks") && has(m_groupFree, "PMPI_Group_free") &&
           has(m_commCreateKeyval, "PMPI_Comm_create_keyval") && has(m_commGetAttr, "PMPI_Comm_get_attr") &&
           has(m_commSetAttr, "PMPI_Comm_set_attr");
}

Word Library::loadHandle(const void* place) const {
    return m_abi.handleBytes == sizeof(Word) ? *static_cast<const Word*>(place)
                                             : *static_cast<const std::uint32_t*>(place);
}

bool Library::hasWorld() const {
    int isInitialized = 0;
    int isFinalized = 0;
    m_initialized(&isInitialized);
    m_finalized(&isFinalized);
    return isInitialized != 0 && isFinalized == 0;
}

int Library::errorClassOf(int result) const {
    return result == 0 || !hasWorld() ? result : answerOf(m_errorClass, result);
}

std::int64_t Library::bytesOf(std::int64_t count, Datatype type) const {
    std::int64_t bytes = 0;
    if (count > 0) {
        m_typeSize(type, &bytes);
    }
    return __builtin_mul_overflow(bytes, count, &bytes) ? -1 : bytes;
}

std::optional<Envelope> Library::envelopeOf(const Status* statuses, std::size_t index) const {
    const std::byte* const status = reinterpret_cast<const std::byte*>(statuses) + index * m_abi.statusBytes;
    if (answerOf(m_testCancelled, status) != 0) {
        return std::nullopt;
    }
    Envelope envelope;
    std::memcpy(&envelope.source, status + m_abi.statusSourceOffset, sizeof(int));
    std::memcpy(&envelope.tag, status + m_abi.statusSourceOffset + sizeof(int), sizeof(int));
    // Both keep the count in bytes, so the receive's own type, which may have been freed, is not needed.
    m_getElements(status, m_abi.byte, &envelope.bytes);
    return envelope;
}

int Library::rankIn(Comm comm) const {
    return answerOf(m_commRank, comm);
}

int Library::sizeOf(Comm comm) const {
    return answerOf(m_commSize, comm);
}

bool Library::isInter(Comm comm) const {
    return answerOf(m_commTestInter, comm) != 0;
}

Library::Group Library::groupOf(Comm comm, int (*getGroup)(Comm, void*)) const {
    Group group{};
    getGroup(comm, &group);
    return group;
}

std::vector<int> Library::worldRanksOfPeers(Comm comm) const {
    Group peers = groupOf(comm, isInter(comm) ? m_commRemoteGroup : m_commGroup);
    Group world = groupOf(m_abi.world, m_commGroup);
    std::vector<int> ranks(static_cast<std::size_t>(answerOf(m_groupSize, peers)));
    std::iota(ranks.begin(), ranks.end(), 0);
    std::vector<int> worldRanks(ranks.size(), -1);
    m_groupTranslateRanks(peers, static_cast<int>(ranks.size()), ranks.data(), world, worldRanks.data());
    m_groupFree(&peers);
    m_groupFree(&world);
    return worldRanks;
}

int Library::createKey(Release release) const {
    const Copy copyNothing = [](Word, int, void*, void*, void*, int* isCopied) {
        *isCopied = 0;
        return 0;
    };
    int key = 0;
    m_commCreateKeyval(copyNothing, release, &key, nullptr);
    return key;
}

void* Library::attributeOf(Comm comm, int key) const {
    void* value = nullptr;
    int isSet = 0;
    m_commGetAttr(comm, key, static_cast<void*>(&value), &isSet);
    return isSet != 0 ? value : nullptr;
}

void Library::setAttribute(Comm comm, int key, void* value) const {
    m_commSetAttr(comm, key, value);
}

} // namespace wg::collector::mpi
