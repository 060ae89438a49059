// The writers of rankings and of walks, and how far they have come.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "graphbsp/io/rows.hpp"
#include "src/io/result/result_sink.hpp"
#include "src/io/result/row_window.hpp"

namespace graphbsp {

class RowTable : public virtual RowWriter {
 public:
  /// The same on every rank. Part of the checkpoint format.
  struct Mark {
    std::uint64_t rows = 0;
    std::uint64_t text_bytes = 0;
    std::uint64_t checksum = 0;
  };

  std::uint64_t next_row() const override { return begin_ + mark_.rows; }
  std::uint64_t end_row() const override { return end_; }
  std::uint64_t begin_row() const { return begin_; }

  /// These three are collective. One of the first two comes before any row.
  void start();
  /// False, with nothing changed, unless the file still holds the rows up to `mark`.
  bool resume(const Mark& mark, const std::string& layout);
  /// Puts the rows so far on the disk.
  Mark secure();
  const std::string& layout() const { return layout_; }
  /// The window that the next rows are of, or null. Several teams can only append to a window.
  void expect(const RowWindow* window) { window_ = window; }

 protected:
  RowTable(ResultSink& result, std::uint64_t begin, std::uint64_t end)
      : result_(result), begin_(begin), end_(end) {}

  /// Collective. Waiting for the slowest team is part of computing, so it comes before the writing.
  void await_teams();
  /// Collective: counts every rank's rows in, and returns where this rank's begin in the file.
  std::uint64_t place(std::uint64_t my_rows);

  /// Declares the datasets that a checkpoint's `layout` has, or if that is empty, a new result's.
  virtual void declare_as_in(const std::string& /*layout*/) {}

  ResultSink& result_;
  std::size_t row_datasets_ = 0;
  const RowWindow* window_ = nullptr;

 private:
  bool holds(const Mark& mark, const std::string& layout);

  std::uint64_t begin_;
  std::uint64_t end_;
  Mark mark_;
  std::string layout_;
};

class RankingTable final : public RowTable, public RankingWriter {
 public:
  RankingTable(ResultSink& result, std::uint64_t begin, std::uint64_t end, std::uint64_t top,
               const NameList* set_names, bool with_precision = false);
  bool wants_counts() const override { return result_.format() == ResultFormat::kDrunkardMob; }
  void append(const RankingRows& rows) override;

 private:
  void declare(bool with_precision);
  void declare_as_in(const std::string& layout) override;
  void write(const RankingRows& rows);
  void print(const RankingRows& rows);
  void pack_for_drunkardmob(const RankingRows& rows);

  std::uint64_t top_;
  bool of_sets_;
  bool precision_asked_;
  bool with_precision_ = false;
  NameList set_names_;
};

class WalkTable final : public RowTable, public WalkWriter {
 public:
  WalkTable(ResultSink& result, std::uint64_t begin, std::uint64_t end, std::uint64_t length);
  void append(std::span<const VertexId> walks) override;

 private:
  std::uint64_t length_;
};

}  // namespace graphbsp
