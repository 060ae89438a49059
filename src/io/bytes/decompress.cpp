// The four libraries are called directly, because the wrappers lose errors: libarchive skips gzip's
// checksum, and Boost.Iostreams takes a truncated zstd file for whole.
#include "src/io/bytes/decompress.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>

#include "graphbsp/core/error.hpp"

namespace graphbsp {
namespace {

using namespace std::string_view_literals;

enum class Status { kMore, kMemberEnd, kDamaged, kWindowTooLarge };

struct Step {
  Status status;
  std::size_t input_left;
  std::size_t output_left;
};

/// Unpacks one member; a file may hold many, one after the other.
struct Codec {
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;
  virtual Step step(std::string_view input, std::span<char> output) = 0;
};

Status status_of(bool ended, bool fine) {
  if (ended) return Status::kMemberEnd;
  return fine ? Status::kMore : Status::kDamaged;
}

/// Three of the libraries name their buffers as zlib does.
template <class State>
void point_at(State& state, std::string_view input, std::span<char> output) {
  state.next_in = reinterpret_cast<decltype(state.next_in)>(const_cast<char*>(input.data()));
  state.avail_in = input.size();
  state.next_out = reinterpret_cast<decltype(state.next_out)>(output.data());
  state.avail_out = output.size();
}

struct Gzip : Codec {
  inflate_state state{};
  Gzip() {
    isal_inflate_init(&state);
    state.crc_flag = ISAL_GZIP;
  }
  Step step(std::string_view input, std::span<char> output) override {
    point_at(state, input, output);
    const bool fine = isal_inflate(&state) == ISAL_DECOMP_OK;
    return {status_of(fine && state.block_state == ISAL_BLOCK_FINISH, fine), state.avail_in,
            state.avail_out};
  }
};

struct Bzip2 : Codec {
  bz_stream state{};
  Bzip2() {
    if (BZ2_bzDecompressInit(&state, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2() override { BZ2_bzDecompressEnd(&state); }
  Step step(std::string_view input, std::span<char> output) override {
    point_at(state, input, output);
    const int code = BZ2_bzDecompress(&state);
    return {status_of(code == BZ_STREAM_END, code == BZ_OK), state.avail_in, state.avail_out};
  }
};

/// Holds back from the budget what a library is about to allocate. The pages are never touched.
using Reservation = Buffer<char>;

struct Xz : Codec {
  lzma_stream state = LZMA_STREAM_INIT;
  Reservation dictionary;
  Xz() {
    if (lzma_stream_decoder(&state, kMiB, 0) != LZMA_OK) throw std::bad_alloc();
  }
  ~Xz() override { lzma_end(&state); }
  Step step(std::string_view input, std::span<char> output) override {
    point_at(state, input, output);
    lzma_ret code = lzma_code(&state, LZMA_RUN);
    if (code == LZMA_MEMLIMIT_ERROR) {
      dictionary.reserve(lzma_memusage(&state));
      code = lzma_memlimit_set(&state, lzma_memusage(&state));
    }
    return {status_of(code == LZMA_STREAM_END, code == LZMA_OK || code == LZMA_BUF_ERROR),
            state.avail_in, state.avail_out};
  }
};

struct Zstd : Codec {
  ZSTD_DCtx* state = ZSTD_createDCtx();
  Reservation window;
  Zstd() {
    if (state == nullptr) throw std::bad_alloc();
    // A few bytes can ask for a window of 2 GiB, as `zstd --long=31` does.
    const int affordable = static_cast<int>(std::bit_width(memory::budget() / 4)) - 1;
    ZSTD_DCtx_setParameter(state, ZSTD_d_windowLogMax, std::clamp(affordable, 23, 31));
  }
  ~Zstd() override { ZSTD_freeDCtx(state); }
  Step step(std::string_view input, std::span<char> output) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const std::size_t code = ZSTD_decompressStream(state, &to, &from);
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge) {
      return {Status::kWindowTooLarge, input.size(), output.size()};
    }
    window.reserve(ZSTD_sizeof_DCtx(state));
    return {status_of(code == 0, ZSTD_isError(code) == 0), from.size - from.pos, to.size - to.pos};
  }
};

struct Method {
  std::string_view name;
  std::string_view ending;
  bool (*begins)(std::string_view head);
  std::unique_ptr<Codec> (*start)();
};

template <class C>
std::unique_ptr<Codec> start() {
  return std::make_unique<C>();
}

constexpr std::array<Method, 4> kMethods{{
    {"gzip", ".gz", [](std::string_view head) { return head.starts_with("\x1F\x8B"); },
     start<Gzip>},
    {"bzip2", ".bz2",  // "BZh" could begin a name, so the first block's mark counts too
     [](std::string_view head) {
       return head.size() > 4 && head.starts_with("BZh") &&
              (head.substr(4).starts_with("1AY&SY") || head[4] == '\x17');
     },
     start<Bzip2>},
    {"xz", ".xz", [](std::string_view head) { return head.starts_with("\xFD\x37zXZ\0"sv); },
     start<Xz>},
    {"zstd", ".zst",  // it may begin with any of 16 skippable frames, as pzstd's files do
     [](std::string_view head) {
       return head.starts_with("\x28\xB5\x2F\xFD") || (!head.empty() && (head[0] & 0xF0) == 0x50 &&
                                                       head.substr(1).starts_with("\x2A\x4D\x18"));
     },
     start<Zstd>},
}};

/// Covers any member's header, which ISA-L must see in one piece.
constexpr std::size_t kHeaderBytes = 68 * kKiB;

class Decompressed : public ByteStream {
 public:
  Decompressed(StreamPtr packed, const Method& method)
      : ByteStream(packed->name()), packed_(std::move(packed)), method_(method) {}

 private:
  bool start_member() {
    // Zeros may pad a member; none begins with one.
    while (packed_->peek(1) == "\0"sv) packed_->skip(1);
    if (packed_->peek(kHeaderBytes).empty()) return false;
    codec_ = method_.start();
    return true;
  }

  std::size_t pull(std::span<char> into) override {
    into = into.first(std::min(into.size(), kGiB));
    while (codec_ || start_member()) {
      const std::string_view input = packed_->peek_at_least(1);
      const Step step = codec_->step(input, into);
      packed_->skip(input.size() - step.input_left);
      if (step.status == Status::kDamaged) {
        throw bad_input("{}: the {} data is damaged", name(), method_.name);
      }
      if (step.status == Status::kWindowTooLarge) {
        throw bad_input(
            "{} needs over a quarter of --memory to unpack: raise that, or unpack it first",
            name());
      }
      if (step.status == Status::kMemberEnd) codec_.reset();
      if (step.output_left < into.size()) return into.size() - step.output_left;
      if (codec_ && input.empty()) {
        throw bad_input("{} is truncated: its {} data ends too early", name(), method_.name);
      }
    }
    return 0;
  }

  StreamPtr packed_;
  const Method& method_;
  std::unique_ptr<Codec> codec_;
};

bool start_unpacks(ByteStream& stream, const Method& method) {
  Buffer<char> output(kHeaderBytes);
  return method.start()->step(stream.peek(kHeaderBytes), output).status != Status::kDamaged;
}

std::string last_ending(const std::filesystem::path& path) {
  return boost::to_lower_copy(path.extension().string());
}

}  // namespace

std::string_view decompress(StreamPtr& stream, bool binary) {
  for (const Method& method : kMethods) {
    // Even nothing takes some bytes when it is compressed.
    if (last_ending(stream->name()) == method.ending && stream->peek(1).empty()) {
      throw bad_input("{} is truncated: it has 0 bytes, and so no {} data", stream->name(),
                      method.name);
    }
    if (!method.begins(stream->peek(16))) continue;
    if (binary && last_ending(stream->name()) != method.ending && !start_unpacks(*stream, method)) {
      break;
    }
    stream = std::make_unique<Decompressed>(std::move(stream), method);
    return method.name;
  }
  return "";
}

std::filesystem::path unpacked_name(std::filesystem::path path) {
  for (const Method& method : kMethods) {
    if (last_ending(path) == method.ending) return path.replace_extension();
  }
  return path;
}

std::string ending_of(const std::string& path) { return last_ending(unpacked_name(path)); }

}  // namespace graphbsp
