#pragma once

#include "collector/mpi/functions.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace wg::collector::mpi {

/// Handles: addresses in Open MPI, and 32-bit numbers in MPICH.
enum class Comm : Word {};
enum class Datatype : Word {};
enum class Request : Word {};
enum class Message : Word {};

/// These are only pointed to, as their sizes depend on the ABI.
template <typename Handle>
struct Stored;
struct Status;

/// What differs between the two families of MPI.
struct Abi {
    std::size_t handleBytes = 0;
    std::size_t statusBytes = 0;
    /// The tag follows the source.
    std::size_t statusSourceOffset = 0;
    Word inPlace = 0;
    Word statusIgnore = 0;
    int procNull = 0;
    int truncationClass = 0;
    Comm world{};
    Comm self{};
    Comm nullComm{};
    Datatype byte{};
};

struct Envelope {
    /// A rank of the communicator.
    int source = 0;
    int tag = 0;
    std::int64_t bytes = 0;
};

/// The program's MPI, asked through its `PMPI_` names so that no other tool sees it. Nothing here communicates. A bad
/// handle would raise the program's error handler, so pass only those that MPI has just accepted.
class Library {
public:
    /// Empty unless it has the ABI of Open MPI or of MPICH.
    static std::optional<Library> find(void* scope);

    [[nodiscard]] const Abi& abi() const { return m_abi; }
    [[nodiscard]] bool hasLargeCounts() const { return m_hasLargeCounts; }

    template <typename Handle>
    [[nodiscard]] Handle handleIn(Word argument) const {
        return Handle{m_abi.handleBytes == sizeof(Word) ? argument : static_cast<std::uint32_t>(argument)};
    }
    template <typename Handle>
    [[nodiscard]] const Stored<Handle>* placeOf(const Stored<Handle>* handles, std::size_t index) const {
        return reinterpret_cast<const Stored<Handle>*>(reinterpret_cast<const std::byte*>(handles) +
                                                       index * m_abi.handleBytes);
    }
    template <typename Handle>
    [[nodiscard]] Handle load(const Stored<Handle>* handles, std::size_t index = 0) const {
        return Handle{loadHandle(placeOf(handles, index))};
    }

    [[nodiscard]] bool isInPlace(const void* buffer) const { return reinterpret_cast<Word>(buffer) == m_abi.inPlace; }
    /// Between `MPI_Init` and `MPI_Finalize`. A program that uses only sessions has no world.
    [[nodiscard]] bool hasWorld() const;
    [[nodiscard]] int errorClassOf(int result) const;
    /// With a count of 0, the type need not be valid.
    [[nodiscard]] std::int64_t bytesOf(std::int64_t count, Datatype type) const;
    /// Empty for a receive that was cancelled.
    [[nodiscard]] std::optional<Envelope> envelopeOf(const Status* statuses, std::size_t index = 0) const;

    [[nodiscard]] int rankIn(Comm comm) const;
    [[nodiscard]] int sizeOf(Comm comm) const;
    [[nodiscard]] bool isInter(Comm comm) const;
    /// Of its members, or of an intercommunicator's remote group. Negative for a process of another world.
    [[nodiscard]] std::vector<int> worldRanksOfPeers(Comm comm) const;

    /// For an attribute that no duplicate inherits. MPI calls `release` when the communicator is freed.
    using Release = int (*)(Word comm, int key, void* value, void* state);
    [[nodiscard]] int createKey(Release release) const;
    /// Null if it has none.
    [[nodiscard]] void* attributeOf(Comm comm, int key) const;
    void setAttribute(Comm comm, int key, void* value) const;

private:
    enum class Group : Word {};
    using Copy = int (*)(Word comm, int key, void* state, void* value, void* copy, int* isCopied);

    bool findFunctions(void* scope);
    [[nodiscard]] Word loadHandle(const void* place) const;
    [[nodiscard]] Group groupOf(Comm comm, int (*getGroup)(Comm, void*)) const;

    Abi m_abi;
    bool m_hasLargeCounts = false;
    int (*m_initialized)(int*) = nullptr;
    int (*m_finalized)(int*) = nullptr;
    int (*m_errorClass)(int, int*) = nullptr;
    int (*m_typeSize)(Datatype, std::int64_t*) = nullptr;
    int (*m_getElements)(const void*, Datatype, std::int64_t*) = nullptr;
    int (*m_testCancelled)(const void*, int*) = nullptr;
    int (*m_commRank)(Comm, int*) = nullptr;
    int (*m_commSize)(Comm, int*) = nullptr;
    int (*m_commTestInter)(Comm, int*) = nullptr;
    int (*m_commGroup)(Comm, void*) = nullptr;
    int (*m_commRemoteGroup)(Comm, void*) = nullptr;
    int (*m_groupSize)(Group, int*) = nullptr;
    int (*m_groupTranslateRanks)(Group, int, const int*, Group, int*) = nullptr;
    int (*m_groupFree)(void*) = nullptr;
    int (*m_commCreateKeyval)(Copy, Release, int*, void*) = nullptr;
    int (*m_commGetAttr)(Comm, int, void*, int*) = nullptr;
    int (*m_commSetAttr)(Comm, int, void*) = nullptr;
};

} // namespace wg::collector::mpi
