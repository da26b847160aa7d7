#include "npz.hpp"

#if TYKE_WITH_ZLIB
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace tyke::cli {
namespace zip {
namespace {

constexpr std::string_view local_mark = "PK\3\4", listing_mark = "PK\1\2", end_mark = "PK\5\6";
constexpr std::size_t local_bytes = 30, listing_bytes = 46, end_bytes = 22;
constexpr std::uint64_t most_bytes = 0xFFFF0000;

/// A little-endian number. Bytes past the end count as 0.
std::uint64_t number_at(std::string_view bytes, std::size_t at, std::size_t width) {
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < width && at + i < bytes.size(); ++i)
    number |= std::uint64_t{static_cast<unsigned char>(bytes[at + i])} << (8 * i);
  return number;
}

std::string spelled(std::uint64_t number, std::size_t width) {
  std::string bytes;
  for (std::size_t i = 0; i < width; ++i) bytes += static_cast<char>(number >> (8 * i));
  return bytes;
}

std::string_view rest_from(std::string_view bytes, std::uint64_t at) {
  return bytes.substr(std::min<std::uint64_t>(at, bytes.size()));
}

std::uint64_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string inflated(std::string_view packed, std::size_t size) {
  constexpr std::size_t best_ratio = 1032;
  std::string bytes(std::min(size, packed.size() * best_ratio), '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = static_cast<uInt>(bytes.size());
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) return {};
  inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  bytes.resize(stream.total_out);
  return bytes;
}

/// An entry of the archive's listing.
struct Listed {
  std::string_view name;
  std::uint64_t method, sum, packed_size, size, offset;

  /// Removes the entry from `listing`. A size or an offset past 2 GB stands in an extra field.
  explicit Listed(std::string_view& listing)
      : name(rest_from(listing, listing_bytes).substr(0, number_at(listing, 28, 2))),
        method(number_at(listing, 10, 2)),
        sum(number_at(listing, 16, 4)),
        packed_size(number_at(listing, 20, 4)),
        size(number_at(listing, 24, 4)),
        offset(number_at(listing, 42, 4)) {
    std::size_t wide_at = listing_bytes + name.size() + 4;
    for (std::uint64_t* field : {&size, &packed_size, &offset}) {
      if (*field == UINT32_MAX) *field = number_at(listing, std::exchange(wide_at, wide_at + 8), 8);
    }
    listing = rest_from(listing,
                        listing_bytes + name.size() + number_at(listing, 30, 2) + number_at(listing, 32, 2));
  }
};

Status too_large() {
  return fail(Code::bad_argument, "a .npz file may hold at most 4 GB and 65535 arrays; use .npy files");
}

}  // namespace
}  // namespace zip

Result<std::vector<NpzEntry>> parse_npz(std::string_view archive) {
  using namespace zip;
  const std::size_t end = archive.rfind(end_mark);
  if (end == std::string_view::npos || archive.size() - end < end_bytes)
    return fail(Code::bad_argument, "not a valid .npz file: it is truncated, or no ZIP archive");
  if (archive.size() > most_bytes) return too_large();
  std::string_view listing = rest_from(archive, number_at(archive, end + 16, 4));
  std::vector<NpzEntry> entries;
  std::uint64_t bytes_left = most_bytes;
  while (entries.size() < number_at(archive, end + 10, 2)) {
    if (!listing.starts_with(listing_mark))
      return fail(Code::bad_argument, "not a valid .npz file: its listing is damaged");
    const Listed listed(listing);
    if (std::max(listed.size, listed.packed_size) > bytes_left) return too_large();
    bytes_left -= std::max(listed.size, listed.packed_size);
    const std::string_view local = rest_from(archive, listed.offset);
    const std::string_view packed =
        rest_from(local, local_bytes + number_at(local, 26, 2) + number_at(local, 28, 2))
            .substr(0, listed.packed_size);
    NpzEntry& entry = entries.emplace_back();
    entry.name = listed.name.substr(0, listed.name.size() - (listed.name.ends_with(".npy") ? 4 : 0));
    entry.bytes = listed.method == Z_DEFLATED ? inflated(packed, listed.size) : std::string(packed);
    if (entry.bytes.size() != listed.size || checksum(entry.bytes) != listed.sum)
      return detail::fail_long(Code::bad_argument, "not a valid .npz file: '{}' is damaged", entry.name);
  }
  return entries;
}

Result<std::string> serialize_npz(const std::vector<NpzEntry>& entries) {
  using namespace zip;
  constexpr std::uint64_t version = 20, names_are_utf8 = 0x800, earliest_date = 0x21;
  std::string archive;
  std::string listing;
  for (const NpzEntry& entry : entries) {
    const std::string name = entry.name + ".npy";
    if (archive.size() + listing.size() + entry.bytes.size() > most_bytes || name.size() > UINT16_MAX ||
        entries.size() > UINT16_MAX)
      return too_large();
    const std::string size = spelled(entry.bytes.size(), 4);
    std::string shared =
        spelled(version, 2) + spelled(names_are_utf8, 2) + spelled(0, 4) + spelled(earliest_date, 2);
    shared.append(spelled(checksum(entry.bytes), 4))
        .append(size)
        .append(size)
        .append(spelled(name.size(), 4));
    listing.append(listing_mark).append(spelled(version, 2)).append(shared).append(10, '\0');
    listing.append(spelled(archive.size(), 4)).append(name);
    archive.append(local_mark).append(shared).append(name).append(entry.bytes);
  }
  const std::string count = spelled(entries.size(), 2);
  const std::string place = spelled(listing.size(), 4) + spelled(archive.size(), 4);
  archive.append(listing).append(end_mark).append(4, '\0').append(count).append(count).append(place).append(
      2, '\0');
  return archive;
}

}  // namespace tyke::cli

#else

namespace tyke::cli {

constexpr const char* without_zlib = ".npz files need zlib, which this program was built without";

Result<std::vector<NpzEntry>> parse_npz(std::string_view /*archive*/) {
  return Status(Code::not_built, without_zlib);
}
Result<std::string> serialize_npz(const std::vector<NpzEntry>& /*entries*/) {
  return Status(Code::not_built, without_zlib);
}

}  // namespace tyke::cli

#endif
