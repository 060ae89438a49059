// The account of a rank's memory. Code reaches the current session's through memory.hpp.
//
// Memory is held in three ways:
//   needed     arrays that the run cannot do without; the plan promises them their room
//   granted    larger batches and caches, which get what the promise leaves (memory::Grant)
//   spillable  data that waits in a Stash; it fills the rest, and moves to scratch to make room
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "graphbsp/core/error.hpp"

namespace graphbsp::memory {

/// Holds memory that it can move to scratch.
class Spiller {
 public:
  /// Frees some, if it can at once. Called from any thread.
  virtual void spill() = 0;

 protected:
  ~Spiller() = default;
};

/// Safe from many threads, but for the setters.
class Budget {
 public:
  static constexpr std::size_t kUnlimited = SIZE_MAX / 4;

  /// The most that was held at once.
  struct Peaks {
    std::size_t all;
    std::size_t unspillable;
    std::size_t scratch;
  };

  /// A budget of `array_bytes` for arrays, whatever else the process holds.
  explicit Budget(std::size_t array_bytes = kUnlimited)
      : limit_(array_bytes), array_bytes_(array_bytes) {}

  /// Bounds the process's resident memory instead. What is resident already (MPI, the code) counts
  /// against it, and so does what libraries are yet to take.
  void limit_process(std::size_t resident_bytes, std::size_t library_bytes = 0);
  /// For a scratch folder that is itself held in memory, such as one on tmpfs.
  void count_scratch_as_memory() { scratch_is_memory_ = true; }
  bool scratch_is_memory() const { return scratch_is_memory_; }

  std::size_t limit() const { return limit_; }
  /// What the process held when it was limited, arrays aside.
  std::size_t resident_at_start() const { return resident_at_start_; }
  /// What arrays may take in all, and what they take now, spillable ones aside.
  std::size_t array_bytes() const { return array_bytes_; }
  std::size_t in_use() const;
  Peaks peaks() const { return {peak_, unspillable_peak_, scratch_peak_}; }

  /// The limit that leaves `array_bytes` for arrays, and the error that asks for it.
  std::size_t limit_for(std::size_t array_bytes) const;
  Error shortage(std::size_t array_bytes) const;
  /// How many charges have been refused.
  std::uint64_t refusals() const { return refusals_; }

  /// Spills to make room, and throws if that is not enough.
  void charge(std::size_t bytes);
  void refund(std::size_t bytes) noexcept { charged_ -= bytes; }

  /// False, and no charge, unless there is room as things are.
  bool charge_spillable(std::size_t bytes);
  void refund_spillable(std::size_t bytes) noexcept;
  void add(Spiller& spiller);
  void remove(Spiller& spiller);

  void charge_scratch(std::size_t bytes);
  void refund_scratch(std::size_t bytes) noexcept;

  /// Reserves `bytes` for the needed arrays, made or yet to be made, so that no grant takes their
  /// room.
  void promise(std::size_t bytes) { promised_ = bytes; }
  /// As much of `wanted` as can be spared.
  std::size_t grant(std::size_t wanted);
  void end_grant(std::size_t bytes) noexcept { granted_ -= bytes; }
  /// The most that a grant gets of `spare` bytes, and the spare bytes that it needs to get all.
  /// It leaves a quarter, for later grants and for programs that state no footprint.
  static constexpr std::size_t grant_from(std::size_t spare) { return spare / 4 * 3; }
  static constexpr std::size_t spare_for(std::size_t wanted) { return wanted + wanted / 3; }

 private:
  bool try_charge(std::size_t bytes);

  std::size_t limit_;
  std::size_t array_bytes_;
  std::size_t resident_at_start_ = 0;
  std::size_t process_bytes_ = 0;  // of the limit, what is not for arrays whatever the limit is
  bool scratch_is_memory_ = false;
  std::atomic<std::size_t> charged_ = 0;
  std::atomic<std::size_t> spillable_ = 0;  // part of charged_
  std::atomic<std::size_t> scratch_ = 0;
  std::atomic<std::size_t> promised_ = 0;
  std::atomic<std::size_t> granted_ = 0;
  std::atomic<std::size_t> peak_ = 0;
  std::atomic<std::size_t> unspillable_peak_ = 0;
  std::atomic<std::size_t> scratch_peak_ = 0;
  std::atomic<std::uint64_t> refusals_ = 0;
  std::mutex spillers_mutex_;
  std::vector<Spiller*> spillers_;
};

}  // namespace graphbsp::memory
