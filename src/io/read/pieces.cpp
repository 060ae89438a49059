#include "src/io/read/pieces.hpp"

#include <algorithm>

#include "graphbsp/core/saturate.hpp"

namespace graphbsp {
namespace {

/// Most lines end within this much beyond a slice.
constexpr std::size_t kOverlapBytes = kKiB;

std::string_view view_of(const Buffer<char>& text, std::size_t first = 0) {
  return {text.data() + first, text.size() - first};
}

/// Where the last line of `text` begins. A CR at the very end may be half of a CRLF.
std::size_t last_line_start(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text.find_last_of("\r\n") + 1;
}

}  // namespace

std::string_view pad(Buffer<char>& text) {
  text.append(std::array<char, kTextPadding>{});
  return {text.data(), text.size() - kTextPadding};
}

std::string_view read_slice(const File& file, const FilePlan& plan, std::uint64_t first,
                            std::uint64_t end, Buffer<char>& space, bool& too_long) {
  const std::uint64_t body = plan.mark_bytes + plan.body.offset;
  const bool binary = record_bytes(plan.format) > 0;
  // The byte before the slice tells whether a line begins with it.
  const std::uint64_t origin = body + first - (first > 0 && !binary ? 1 : 0);
  const auto read_more = [&](std::uint64_t bytes) {
    const std::uint64_t from = origin + space.size();
    bytes = std::min(bytes, plan.file_bytes - from);
    file.read(from, std::as_writable_bytes(std::span(space.extend(bytes), bytes)));
    return bytes > 0;
  };
  space.clear();
  const std::size_t own = body + end - origin;
  read_more(own + (binary ? 0 : kOverlapBytes));
  if (binary) return pad(space);

  const std::size_t begin =
      first == 0 ? 0 : after_line_end(view_of(space), find_line_end(view_of(space)));
  if (begin >= own) return {};
  const std::size_t last_line =
      std::max(begin, view_of(space).substr(0, own - 1).find_last_of("\r\n") + 1);
  const std::size_t limit = max_line_bytes(plan.format);
  std::size_t last_end = own - 1;
  do {
    last_end = find_line_end(view_of(space), last_end);
  } while (last_end + 1 >= space.size() && saturating_sub(last_end, last_line) <= limit &&
           read_more(kPieceBytes));

  too_long = saturating_sub(last_end, last_line) > limit;
  if (last_end == space.size()) space.push_back('\n');
  space.resize(too_long ? last_line : after_line_end(view_of(space), last_end));
  return pad(space).substr(begin);
}

bool Cutter::append_piece(Buffer<char>& to) {
  const std::size_t start = to.size();
  to.append(carried_);
  carried_.clear();
  for (std::size_t searched = start;;) {
    const std::size_t got = stream_->read({to.extend(kPieceBytes), kPieceBytes});
    to.resize(to.size() - kPieceBytes + got);
    if (record_bytes(format_) > 0 || to.size() == start) return to.size() > start;

    const std::size_t first_end = find_line_end(view_of(to), searched);
    if (first_end - start > max_line_bytes(format_)) throw line_too_long(max_line_bytes(format_));
    if (got < kPieceBytes) {
      if (!is_line_end(to.back())) to.push_back('\n');
      return true;
    }
    if (first_end + 1 < to.size()) {
      const std::size_t cut = start + last_line_start(view_of(to, start));
      carried_.append(to.span().subspan(cut));
      to.resize(cut);
      return true;
    }
    searched = first_end;
  }
}

}  // namespace graphbsp
