// Opens a prepared graph as a job's options ask for it.
#pragma once

#include "src/io/prepared/layout.hpp"

namespace graphbsp {

class PreparedGraph {
 public:
  /// Whether the options name a prepared graph, as seen from this rank.
  static bool is_named_by(const GraphOptions& options);

  /// Reads the metadata, and refuses options that contradict how the graph was prepared.
  explicit PreparedGraph(const GraphOptions& options);

  const prepared::Header& header() const { return header_; }
  GraphShare share(int ranks) const;
  InputReport report() const;
  /// Collective. Checks every checksum, also where the edges stay in the file.
  Graph open(Communicator& comm, Residence residence) const;

 private:
  void refuse_contradictions() const;

  GraphOptions options_;
  prepared::Header header_;
  GraphFacts facts_;            // as the job sees them
  bool merge_repeats_ = false;  // they were kept only for the sake of their weights
};

}  // namespace graphbsp
