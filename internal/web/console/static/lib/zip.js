// Packs files into a zip without compression, since that is the form in which the server takes a deployment.

const MAX_FILES = 0xffff;
const NEEDED_VERSION = 10;
const NAMES_ARE_UTF8 = 0x800;
const [FILE_HEADER, DIRECTORY_ENTRY, DIRECTORY_END] = [0x04034b50, 0x02014b50, 0x06054b50];

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0xedb88320 : crc >>> 1;
  return crc;
});

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) crc = CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8);
  return ~crc;
}

// A zip writes numbers with their lowest byte first.
const short = (n) => [n & 0xff, (n >>> 8) & 0xff];
const long = (n) => [...short(n), ...short(n >>> 16)];
const zeros = (length) => new Array(length).fill(0);

/** Returns a Blob. A file that was chosen with its folder keeps its path. */
export async function zip(files) {
  if (files.length > MAX_FILES) throw new Error(`There are ${files.length} files, and a zip takes at most ${MAX_FILES}. Choose a smaller folder.`);
  const entries = [];
  const directory = [];
  let offset = 0;
  for (const file of files) {
    const name = new TextEncoder().encode(file.webkitRelativePath || file.name);
    const data = new Uint8Array(await file.arrayBuffer());
    const methodAndTime = zeros(6);
    const description = [
      ...short(NEEDED_VERSION), ...short(NAMES_ARE_UTF8), ...methodAndTime,
      ...long(crc32(data)), ...long(data.length), ...long(data.length), ...short(name.length), ...short(0),
    ];
    const header = Uint8Array.of(...long(FILE_HEADER), ...description, ...name);
    const commentAndAttributes = zeros(10);
    entries.push(header, data);
    directory.push(Uint8Array.of(...long(DIRECTORY_ENTRY), ...short(NEEDED_VERSION), ...description, ...commentAndAttributes, ...long(offset), ...name));
    offset += header.length + data.length;
  }
  const directorySize = directory.reduce((sum, { length }) => sum + length, 0);
  const end = Uint8Array.of(...long(DIRECTORY_END), ...zeros(4), ...short(files.length), ...short(files.length), ...long(directorySize), ...long(offset), ...short(0));
  return new Blob([...entries, ...directory, end]);
}
