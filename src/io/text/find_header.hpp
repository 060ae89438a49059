// Tells titles and the header from the first row of data.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "src/io/text/sample.hpp"

namespace graphbsp {

struct HeaderSearch {
  std::vector<std::size_t> key_columns;  // where the vertices are, unless a header says otherwise
  std::vector<std::string> named{};      // headings that the user asked for
  std::optional<bool> stated{};
  /// For a later part of a table: the first part's header, which may be empty.
  const std::vector<std::string>* earlier = nullptr;
};

struct TableTop {
  std::optional<Row> header;
  std::size_t titles = 0;         // rows above the header or the data
  std::size_t first_data = 0;     // among the rows
  bool header_is_unique = false;  // no early vertex is spelled like its headings
};

TableTop find_header(const Sample& sample, const std::vector<Row>& rows, char separator,
                     const HeaderSearch& search);

/// The column with that heading: as typed if there is one, else in any letter case.
std::optional<std::size_t> column_headed(const Row& header, std::string_view heading);

}  // namespace graphbsp
