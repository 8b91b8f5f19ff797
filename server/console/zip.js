// As much of PKWARE's zip format as an upload needs: writing files without compression, and listing names.
/* global Refusal */
/* exported zipDirectory, zipOf */

const CRC_TABLE = Uint32Array.from({length: 256}, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++)
    crc = crc & 1 ? 0xedb88320 ^ crc >>> 1 : crc >>> 1;
  return crc;
});

function crc32(bytes) {
  let crc = -1;
  for (let i = 0; i < bytes.length; i++)
    crc = CRC_TABLE[(crc ^ bytes[i]) & 255] ^ crc >>> 8;
  return ~crc >>> 0;
}

const u16 = number => [number & 255, number >>> 8 & 255];
const u32 = number => [...u16(number), ...u16(number >>> 16)];
const zipRecord = (...fields) => Uint8Array.from(fields.flat(2));

// `files` maps paths to blobs. The date is fixed, so that the same files make the same asset.
async function zipOf(files) {
  const VERSION = 20, UTF8_NAMES = 0x800, JANUARY_1980 = 0x21;
  const parts = [], directory = [];
  let offset = 0;
  for (const [path, file] of Array.from(files).sort(([a], [b]) => a < b ? -1 : 1)) {
    const name = Array.from(new TextEncoder().encode(path)), crc = crc32(new Uint8Array(await file.arrayBuffer()));
    const common = [u16(VERSION), u16(UTF8_NAMES), u16(0), u16(0), u16(JANUARY_1980), u32(crc), u32(file.size),
      u32(file.size), u16(name.length), u16(0)];
    const header = zipRecord(u32(0x04034b50), common, name);
    directory.push(zipRecord(u32(0x02014b50), u16(VERSION), common, u16(0), u16(0), u16(0), u32(0), u32(offset), name));
    parts.push(header, file);
    offset += header.length + file.size;
  }
  if (files.size >= 0xffff || offset >= 0xffffffff)
    throw new Refusal({title: 'Too much to pack', detail: 'A zip made here holds less than 65535 files and 4 GiB.'});
  const listing = new Blob(directory);
  const end = zipRecord(u32(0x06054b50), u32(0), u16(files.size), u16(files.size), u32(listing.size), u32(offset),
    u16(0));
  return new Blob([...parts, listing, end]);
}

// The names in a zip's central directory; none if it cannot be read.
async function zipDirectory(file) {
  const MOST_END_BYTES = 22 + 0xffff, ENTRY_BYTES = 46;
  const read = async (...range) => new DataView(await file.slice(...range).arrayBuffer());
  const tail = await read(-MOST_END_BYTES), names = [];
  let end = tail.byteLength - 22;
  while (end >= 0 && tail.getUint32(end, true) !== 0x06054b50)
    end--;
  if (end < 0)
    return names;
  const listing = await read(tail.getUint32(end + 16, true));
  for (let at = 0; at + ENTRY_BYTES <= listing.byteLength && listing.getUint32(at, true) === 0x02014b50;) {
    const [name, extra, comment] = [28, 30, 32].map(field => listing.getUint16(at + field, true));
    names.push(new TextDecoder().decode(listing.buffer.slice(at + ENTRY_BYTES, at + ENTRY_BYTES + name)));
    at += ENTRY_BYTES + name + extra + comment;
  }
  return names;
}
