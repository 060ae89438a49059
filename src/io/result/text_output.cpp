#include "src/io/result/text_output.hpp"

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"

namespace graphbsp {

void Lines::name(std::string_view name) {
  if (name.starts_with('"') || name.starts_with(' ') || name.ends_with(' ')) [[unlikely]] {
    text_.push_back('"');
    for (const char c : name) {
      if (c == '"') text_.push_back(c);
      text_.push_back(c);
    }
    text_.push_back('"');
  } else {
    text_.append(name);
  }
  text_.push_back('\t');
}

void TextOutput::add(std::size_t count, const std::function<void(std::size_t, Lines&)>& format) {
  const std::size_t pieces = std::min<std::size_t>(count, thread_count());
  lines_.resize(std::max(lines_.size(), pieces));
  parallel_for(pieces, [&](std::size_t piece) {
    Lines lines = std::move(lines_[piece]);  // off the cache line that threads share
    lines.text().clear();
    const std::size_t end = share_begin(count, piece + 1, pieces);
    for (std::size_t i = share_begin(count, piece, pieces); i < end; ++i) format(i, lines);
    lines_[piece] = std::move(lines);
  });
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    keep(std::as_bytes(lines_[piece].text().span()));
  }
}

void TextOutput::keep(std::span<const std::byte> text) {
  if (!file_.comm().is_root()) {
    if (!waiting_) waiting_.emplace();
    for (std::size_t done = 0; done < text.size(); done += pieces_.back().bytes) {
      pieces_.push_back(
          waiting_->put(text.subspan(done, std::min(text.size() - done, Stash::kMaxPieceBytes))));
    }
  } else if (file_.streaming()) {
    file_.write_next(text);
  } else {
    file_.write(size_ + added_, text);
  }
  added_ += text.size();
}

void TextOutput::flush() {
  std::uint64_t offset = file_.comm().allot(std::exchange(added_, 0), size_);
  if (file_.streaming()) {
    flush_to_stream();
  } else {
    file_.flush();
    Buffer<std::byte> spare;
    for (const Stash::Piece piece : pieces_) {
      file_.write(offset, waiting_->view(piece, spare));
      offset += piece.bytes;
    }
  }
  for (const Stash::Piece piece : pieces_) waiting_->drop(piece);
  pieces_.clear();
}

void TextOutput::flush_to_stream() {
  Communicator& comm = file_.comm();
  const std::vector<std::uint64_t> counts = comm.all_gather(pieces_.size());
  Buffer<std::byte> spare;
  for (int sender = 1; sender < comm.size(); ++sender) {
    for (std::uint64_t i = 0; i < counts[sender]; ++i) {
      std::vector<Parcel> parcels;
      if (sender == comm.rank()) parcels.push_back({0, waiting_->view(pieces_[i], spare)});
      exchange<std::byte>(comm, parcels,
                          [&](int, std::span<const std::byte> text) { file_.write_next(text); });
    }
  }
}

}  // namespace graphbsp
